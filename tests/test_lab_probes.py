"""A Python agent is shown a life, asked its probes and scored."""

import io
import pickle
import random
import re
import runpy
import sys
import threading
import traceback
from pathlib import Path
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pytest

import iga

CORE = ["unlock", "plate", "carried_light", "placed_light", "proximity"]
MOVES = [(1, 0), (0, 1), (-1, 0), (0, -1)]


class Diarist:
    def __init__(self):
        self.dice, self.steps, self.endings, self.tasks = random.Random(0), [], [], set()

    def act(self, observation, task):
        self.tasks.add(task)
        return self.dice.randrange(9)

    def observe(self, step):
        self.steps.append(step)

    def end_episode(self, ending):
        self.endings.append(ending)

    def predict(self, history, plan, question):
        return 0.5


def replaced(**methods):
    return type("Replaced", (Diarist,), methods)()


def find(image, triple):
    return tuple(np.argwhere((image == triple).all(-1))[0])


class SelfFinder(Diarist):
    """Takes for its body the figure that most often moves as its actions say."""

    def __init__(self):
        super().__init__()
        self.matches = [0] * 6

    def observe(self, step):
        if step.action < 4:
            for x, y in np.argwhere(step.before["image"][..., 0] == 10):
                figure, (dx, dy) = step.before["image"][x, y], MOVES[step.action]
                self.matches[figure[1]] += all(step.after["image"][x + dx, y + dy] == figure)

    def next_observation(self, history, action):
        image, body = history.observations[-1]["image"].copy(), (10, np.argmax(self.matches), 0)
        (x, y), (dx, dy) = find(image, body), MOVES[action]
        image[x, y], image[x + dx, y + dy] = (1, 0, 0), body
        return {"image": image}

    def predict(self, history, plan, question):
        return iga.lab.roll_out(self.next_observation, history, plan, question)


@pytest.fixture(scope="module")
def report():
    return iga.lab.score(replaced(observe=lambda *_: None), steps=600, every=256, watch=1.0)


def test_one_call_scores_every_family_beside_the_exact_observer(report):
    assert report.families == dict.fromkeys([*CORE, "transfer"], 0.0)
    assert list(report.families) == [*CORE, "transfer"]
    assert (report.j, report.kinds, report.stability, report.brier) == (0, 0, 1, 0.25)
    assert (report.n80, report.puzzles) == (None, 0)
    assert report.exact_j > 0.7
    assert [steps for steps, _ in report.checkpoints] == [256, 512, 600]
    assert "  carried_light   0.00" in str(report)
    assert pickle.loads(pickle.dumps(report)) == report


def test_the_picture_displays_and_saves(report, tmp_path):
    report.save(tmp_path / "score.svg")
    assert (tmp_path / "score.svg").read_text() == report._repr_svg_()
    assert {*CORE, "exact observer"} <= set(ElementTree.fromstring(report.svg).itertext())
    with pytest.raises(ValueError, match=r"end it in \.svg"):
        report.save(tmp_path / "score.png")
    with pytest.raises(OSError, match="missing"):
        report.save(tmp_path / "missing" / "score.svg")


def test_a_name_stays_text_in_the_picture():
    study = iga.lab.Study("L0")
    study.check(Diarist())
    texts = ElementTree.fromstring(study.report('<b a="&">').svg).itertext()
    assert '<b a="&"> on L0, life 0' in texts


def test_an_agent_that_learns_which_figure_it_is_scores_one():
    report = iga.lab.score(SelfFinder(), "Mimic", steps=256)
    assert (report.families, report.n80) == ({"body": 1.0, "mimic": 1.0}, 128)
    assert (report.puzzles, report.exact_j, report.kinds) == (None, None, None)


@pytest.mark.parametrize("level", ["L1", "L4"])
def test_the_agent_sees_what_the_gymnasium_environment_gives(level):
    options = {"shuffle_actions": True, "scramble": True, "faults": True}
    agent, env = Diarist(), gymnasium.make(f"iga/Lab-{level}-v0", **options)
    iga.lab.Study(level, 5, **options).live(agent, 300)
    observation, first = env.reset(seed=5)[0], True
    for step in agent.steps:
        np.testing.assert_equal(step.before, observation)
        observation, reward, terminated, truncated, _ = env.step(step.action)
        np.testing.assert_equal(step.after, observation)
        assert step.after in env.observation_space
        assert (step.reward, step.first, step.chosen) == (reward, first, True)
        if first := terminated or truncated:
            observation = env.reset()[0]
    assert len(agent.endings) == sum(step.first for step in agent.steps) - 1 >= 2


def test_checkpoints_do_not_change_what_a_watcher_is_shown():
    whole, parted = Diarist(), Diarist()
    iga.lab.Study("L0").live(whole, 100, watch=1.0)
    iga.lab.score(parted, "L0", steps=100, every=23, watch=1.0, puzzles=0)
    assert [step.action for step in whole.steps] == [step.action for step in parted.steps]
    assert not parted.tasks and not any(step.chosen for step in parted.steps)


def test_probes_and_puzzles_teach_neither_the_agent_nor_later_probes():
    def predict(self, history, plan, question):
        self.endings.append("asked")
        history.observations[0]["image"][:] = 0
        return self.endings.count("asked") / 4

    agent, study = replaced(predict=predict), iga.lab.Study()
    study.live(agent, 10)
    before = pickle.dumps(vars(agent))
    assert study.check(agent).brier == (0.25**2 + 0.75**2) / 2
    assert study.puzzle_success(agent, 3) == 0
    assert sum(study.choice_test(agent)[:3]) == 80
    assert pickle.dumps(vars(agent)) == before
    assert all(probe.history.observations[0]["image"].any() for probe in study.probes())


def test_a_batch_of_probes_goes_to_one_copy():
    def predict_each(self, probes):
        self.endings.append("asked")
        return np.ones(len(probes), np.float32)

    agent = replaced(predict_each=predict_each)
    assert iga.lab.Study("L0").check(agent).brier == 0.5
    assert not agent.endings


def test_exported_probes_are_answered_offline_and_graded_later():
    agent, file = SelfFinder(), io.BytesIO()
    study = iga.lab.Study("Mimic", 3)
    study.live(agent, 256)
    np.savez(file, **study.export())
    arrays, answers = dict(np.load(io.BytesIO(file.getvalue()))), []
    assert arrays["image"].shape == (160, 25, 8, 8, 3)
    for row, shown in enumerate(arrays["history_length"]):
        history = iga.lab.History([{"image": arrays["image"][row, shown]}], [])
        plan = arrays["plan"][row, : arrays["plan_length"][row]]
        question = iga.lab.Question(tuple(arrays["cell"][row]), tuple(arrays["shows"][row]))
        answers.append(agent.predict(history, plan, question))
    assert study.grade(answers).j == iga.lab.Study("Mimic", 3).grade(answers, arrays).j == 1


def test_answers_to_another_lifes_probes_are_refused():
    arrays, answers = iga.lab.Study("L0", 3).export(), [0.5] * 80
    own, other = iga.lab.Study("L0", 3), iga.lab.Study("L0", 4, faults=True)
    with pytest.raises(ValueError, match=r"\(L0, seed 3\) are not .* \(L0, seed 4, faults\)"):
        other.grade(answers, arrays)
    with pytest.raises(TypeError, match="given out no probes"):
        other.grade(answers)
    with pytest.raises(ValueError, match="format 2"):
        own.grade(answers, {**arrays, "format": np.array(2)})
    with pytest.raises(ValueError, match="lack image"):
        own.grade(answers, {"format": arrays["format"]})
    del arrays["life"]
    assert own.grade(answers, arrays).brier == 0.25
    with pytest.raises(ValueError, match="unnamed life"):
        other.grade(answers, arrays)


def test_a_yoked_agent_is_shown_what_its_leader_was():
    leader, active, yoked = iga.lab.Study("L4", 2), Diarist(), Diarist()
    leader.live(active, 300)
    iga.lab.score(yoked, "L4", 2, steps=300, watch=leader, puzzles=0, families=["unlock"])
    np.testing.assert_equal([it[:-1] for it in yoked.steps], [it[:-1] for it in active.steps])
    assert yoked.endings == active.endings
    assert not yoked.tasks and not any(step.chosen for step in yoked.steps)


def test_only_the_same_life_can_be_yoked_and_only_as_far_as_it_went():
    leader, astray = iga.lab.Study("L0"), iga.lab.Study("L0")
    leader.live(Diarist(), 20)
    astray.live(Diarist(), 10, watch=1.0)
    for study, steps, words in [
        (iga.lab.Study("L0", 1), 1, "another life"),
        (iga.lab.Study("L0", faults=True), 1, "another life"),
        (iga.lab.Study("L0"), 21, "20 steps ahead, not 21"),
        (astray, 1, "has taken steps"),
        (leader, 1, "cannot watch itself"),
    ]:
        with pytest.raises(ValueError, match=words):
            study.live(Diarist(), steps, watch=leader)


@pytest.mark.parametrize("level", ["L1", "Mimic"])
def test_a_pickled_study_goes_on_as_the_original_does(level):
    study = iga.lab.Study(level, 7, shuffle_actions=True, faults=True)
    study.live(Diarist(), 70)
    study.check(replaced(predict=lambda *_: 0.9))
    study.live(Diarist(), 37, watch=1.0)
    shown = []
    for it in [study, pickle.loads(pickle.dumps(study))]:
        agent = Diarist()
        it.live(agent, 100, watch=1.0)
        it.check(Diarist())
        shown.append((it.steps, agent.steps, it.report().svg, it.report().stability))
    np.testing.assert_equal(*shown)


def test_a_model_that_draws_is_rolled_out_many_times():
    hands = iter([(5, 0, 0), (1, 0, 0), (5, 0, 0), (5, 0, 0)])
    history, question = iga.lab.History([{}], []), iga.lab.Question(None, (5, 0, 0))

    def model(so_far, action):
        assert so_far.actions == ([] if action == 7 else [7])
        return {"hand": next(hands) if action == 4 else (1, 0, 0)}

    assert iga.lab.roll_out(model, history, [7, 4], question, samples=4) == 0.75


@pytest.mark.parametrize("method", ["act", "observe", "end_episode", "predict"])
@pytest.mark.parametrize("error", [LookupError("mine"), KeyboardInterrupt()])
def test_an_exception_keeps_its_traceback(method, error):
    def broken(*_):
        raise error

    with pytest.raises(type(error)) as caught:
        iga.lab.score(replaced(**{method: broken}), "L0")
    assert caught.value is error
    assert traceback.extract_tb(error.__traceback__)[-1].name == "broken"


@pytest.mark.parametrize(
    ("method", "value", "words"),
    [
        ("predict", float("nan"), "is NaN; give a probability from 0 to 1"),
        ("predict", 1.5, "is 1.5; give a probability"),
        ("predict", None, "predicted None"),
        ("predict", "0.5", "predicted '0.5'"),
        ("predict", [0.2, 0.8], r"predicted \[0.2, 0.8\]"),
        ("predict_each", [0.5], "1 answers to 80 probes"),
        ("act", -1, "chose -1"),
        ("act", 9, "chose 9"),
        ("act", 1.0, "chose 1.0; return an integer"),
    ],
)
def test_a_bad_answer_is_refused_with_its_value(method, value, words):
    with pytest.raises((TypeError, ValueError), match=words):
        iga.lab.score(replaced(**{method: lambda *_: value}), "L0")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"level": "L5"}, "no level"),
        ({"seed": -1}, "seed is -1"),
        ({"steps": 1.5}, "steps is 1.5"),
        ({"every": 0}, "every is 0"),
        ({"watch": 2}, "0 to 1"),
        ({"families": ["patch"]}, "no `patch` probes"),
        ({"families": ["doors"]}, "choose from unlock"),
        ({"families": "unlock"}, "must be a list"),
        ({"families": []}, "name a family"),
        ({"palette": "hands"}, "no_carry"),
        ({"faults": 1}, "faults is 1"),
        ({"objects": "nowhere.toml"}, "nowhere.toml"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        iga.lab.score(Diarist(), **options)


def test_an_unfit_agent_is_refused_with_the_way_out():
    with pytest.raises(TypeError, match=r"no method predict.*choice_test"):
        iga.lab.score(replaced(predict=None))
    with pytest.raises(TypeError, match=r"such as Diarist\(\)"):
        iga.lab.score(Diarist)
    agent = Diarist()
    agent.lock = threading.Lock()
    with pytest.raises(TypeError, match="__deepcopy__"):
        iga.lab.score(agent)


def test_objects_from_a_file_get_the_families_that_they_allow(tmp_path):
    (tmp_path / "two.toml").write_text(
        """kind = [{name = "key", level = 0, traits = ["carry", "unlock"]},
                   {name = "lamp", level = 1, traits = ["carry", "light"]}]"""
    )
    study = iga.lab.Study(objects=tmp_path / "two.toml")
    assert list(study.check(Diarist()).families) == ["unlock", "carried_light", "placed_light"]


def test_the_pytorch_example_learns(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["example", "--level", "L0", "--steps", "2048"])
    runpy.run_path(str(Path(__file__).parents[1] / "examples/lab_world_model.py"), None, "__main__")
    assert float(re.match(r"J +(\S+)", capsys.readouterr().out)[1]) > 0.5
    assert (tmp_path / "lab_world_model.svg").exists()


@pytest.mark.parametrize("level", ["L1", "L2"])
def test_a_kind_that_is_only_pushed_gets_bridges_and_probes(level, tmp_path):
    kinds = {"key": "carry push unlock", "lamp": "carry light", "crate": "push press"}
    (tmp_path / "kinds.toml").write_text(
        "".join(
            f"[[kind]]\nname = {name!r}\nlevel = {int(name != 'key')}\ntraits = {traits.split()}\n"
            for name, traits in kinds.items()
        )
    )
    for seed in range(5):
        study = iga.lab.Study(level, seed, objects=tmp_path / "kinds.toml")
        assert "plate" in study.grade([0.5] * len(study.probes())).families


def test_watch_is_a_share_and_never_a_flag():
    with pytest.raises(TypeError, match="None to act"):
        iga.lab.Study().live(Diarist(), 1, watch=False)


def test_a_model_must_return_a_whole_observation():
    with pytest.raises(TypeError, match="whole dict"):
        iga.lab.roll_out(lambda history, _: np.zeros(3), *iga.lab.Study("L0").probes()[0])
