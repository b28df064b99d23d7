"""One wrapped environment keeps the drive's laws."""

import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from scripted import FourValued, Scripted, Still, rewards, series

import iga
from iga.wrapper import DriveWrapper

WANTS = "keep b above 30 restore to 80\ngrow x"
POLE = "keep obs[2] between -0.05 and 0.05"


def pay(life, wants=WANTS, ending="truncated", **options):
    env = DriveWrapper(Scripted(life, ending=ending), wants, **options)
    env.reset()
    paid = rewards(env, len(life) - 1)
    assert env.audit().ok
    return paid


class Sorter:
    """The four-value environment of the three-keyword example."""

    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self):
        self.steps = 0

    def reset(self):
        self.battery, self.boxes = 1.0, 0
        return np.zeros(1)

    def step(self, action):
        self.steps += 1
        self.battery, self.boxes = self.battery - 0.05, self.boxes + int(action)
        info = {"battery": self.battery, "boxes_sorted": self.boxes}
        return np.zeros(1), 0.0, self.battery <= 0, info


def test_the_three_keyword_example_runs(capsys):
    my_env, action = Sorter(), 1
    env = DriveWrapper(
        my_env,
        channels={"battery": lambda o, i: i["battery"], "boxes": lambda o, i: i["boxes_sorted"]},
        maintain={"battery": (0.3, 0.8)},
        frontier=["boxes"],
    )
    obs = env.reset()
    obs, drive_reward, done, info = env.step(action)
    print(env.trace[-5:])
    assert env.audit().ok

    assert (obs.shape, drive_reward, done, info["boxes_sorted"]) == ((1,), 0.0, False, 1)
    assert "set out to raise boxes to 2" in capsys.readouterr().out
    assert env.wants == "keep battery above 0.3 restore to 0.8\ngrow boxes\n"
    assert env.step(action)[1] == 1.0
    assert env.audit().steps == 2


def test_the_demo_runs_without_warnings():
    command = [sys.executable, "-W", "error", "-m", "iga.wrapper"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    assert "The audit is ok" in done.stdout


def test_importing_iga_leaves_heavy_packages_alone():
    code = "import iga, sys; print({'torch', 'pandas', 'stable_baselines3'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_each_api_gets_itself_back():
    gym_env = iga.DriveWrapper(Scripted([0, 1, 2]), "grow x")
    assert isinstance(gym_env, gymnasium.Wrapper)
    assert len(gym_env.reset()) == 2
    assert gym_env.step(0)[1:] == (1, False, False, {"x": 1, "drive_reward": 1, "task_reward": 0})

    old = iga.DriveWrapper(FourValued([0, 1, 2]), "grow obs[0]")
    assert isinstance(old.reset(), np.ndarray)
    assert old.step(0)[1:3] == (1, False)
    assert old.inner.clock == 1


def test_a_plain_object_may_use_five_values_or_have_no_reward():
    class Robot:
        def reset(self):
            return 0, {"x": 0}

        def step(self, action):
            return 0, None, False, False, {"x": action}

    env = iga.wrap(Robot(), "grow x")
    assert env.reset() == (0, {"x": 0})
    assert env.step(3)[:4] == (0, 3, False, False)


@pytest.mark.parametrize(
    ("life", "wants", "expected"),
    [
        (series(b=80, x=[0, 5]), WANTS, [5]),
        (series(b=80, x=[0, 1, 2, 3, 4, 5]), WANTS, [1] * 5),
        (series(b=80, x=[0, 5, 0, 5]), WANTS, [5, 0, 0]),
        (series(b=80, x=[0, 0.25]), WANTS, [0.25]),
        ([{}, *series(b=80, x=[1.7e9, 1.7e9 + 1])], WANTS, [0, 1]),
        (series(b=80, x=[1.7e9 + n for n in range(101)]), WANTS, [1] * 100),
        (series(y=[0, 2, 0, 4]), "reach y above 4", [0.25, 0, 0.75]),
        (series(x=0, y=[0, 1, 2]), "grow x\ngrow y", [1, 1]),
        (series(speed=[0, 6]), "grow speed\nnever speed above 3 worst 6", [-2]),
    ],
)
def test_ground_is_banked_once(life, wants, expected):
    assert pay(life, wants) == expected


def test_draining_and_refilling_nets_exactly_zero():
    paid = pay(series(b=[80, 29] * 200 + [80], x=0))
    assert min(paid) < 0
    assert sum(paid) == 0.0


def test_a_part_refill_leaves_the_want_due():
    env = DriveWrapper(Scripted(series(b=[80, 29, 73, 73], x=0)), WANTS)
    env.reset()
    assert sum(rewards(env, 2)) < 0
    assert env.agenda.startswith("raise b to 80 (now 73)")


def test_a_life_without_a_first_reading_is_charged_what_is_due():
    first, second = pay([{}, *series(b=[10, 80], x=0)])
    assert first == -second < 0


def test_a_breach_is_fined_once():
    assert sum(pay(series(f=[0, 60, 0, 60, 0]), "never f above 50")) == -1


def test_fifty_one_wants_are_all_charged():
    life = [{f"s{n}": level for n in range(51)} for level in (1, 0)]
    assert pay(life, "keep s* above 1 worst 0") == [-51]


def test_truncation_settles_at_the_last_reading():
    assert pay(series(b=[29, 80], x=0))[0] > 0


def test_death_is_worse_than_declining():
    declining = pay(series(b=[80, *range(29, -1, -1)], x=0))
    assert sum(pay(series(b=[80, 29], x=0), ending="terminated", success=False)) < sum(declining)


def test_nothing_is_paid_across_a_reset():
    env = DriveWrapper(Scripted(series(b=[80, 10, 10], x=0), series(b=[80, 80], x=9)), WANTS)
    env.reset()
    drained = env.step(0)[1]
    env.reset()
    assert env.step(0)[1] == 0
    audit = env.audit()
    assert (audit.lives, audit.total_pay) == (2, drained)


def test_a_step_after_an_ending_begins_the_next_life_unpaid():
    env = DriveWrapper(gymnasium.wrappers.Autoreset(Scripted([0, 1], [5, 7])), "grow x")
    env.reset()
    assert rewards(env, 3) == [1, 0, 2]
    assert env.audit().lives == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("last", "options", "metadata", "deaths"),
    [
        ({"is_success": True}, {}, {}, 0),
        ({"is_success": np.True_}, {}, {"termination": "death"}, 0),
        ({}, {}, {"termination": "death"}, 1),
        ({}, {"success": True}, {"termination": "death"}, 0),
        ({"is_success": True}, {"success": False}, {}, 1),
        ({"won": 1}, {"success": lambda obs, info: info["won"]}, {}, 0),
        ({"won": 0}, {"success": lambda obs, info: info["won"]}, {}, 1),
    ],
)
def test_an_explained_termination_does_not_warn(last, options, metadata, deaths):
    inner = Scripted([{"b": 80}, {"b": 80, **last}], ending="terminated")
    inner.metadata = metadata
    env = DriveWrapper(inner, "keep b above 30", **options)
    env.reset()
    assert (env.step(0)[1] < 0) == bool(deaths)
    assert (env.audit().deaths, env.audit().assumed_deaths) == (deaths, 0)


def test_the_first_assumed_death_warns_once_at_the_users_line():
    env = DriveWrapper(Scripted([1, 1], ending="terminated"), "keep x above 0.5")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(3):
            env.reset()
            env.step(0)
    assert [("success=" in str(it.message), it.filename) for it in caught] == [(True, __file__)]
    assert env.audit().assumed_deaths == 3


def test_a_reach_excuses_only_the_termination_on_its_own_step():
    wants = "reach key\nkeep b above 30"
    assert pay(series(key=[0, 1], b=80), wants, "terminated") == [1]
    with pytest.warns(UserWarning, match="success="):
        assert pay(series(key=[0] + [1] * 11, b=80), wants, "terminated")[-1] < 0


@pytest.mark.parametrize(
    ("last", "deaths"),
    [({"TimeLimit.truncated": True}, 0), ({"discount": 1.0}, 0), ({"discount": 0.0}, 1), ({}, 1)],
)
def test_the_old_api_tells_a_time_limit_from_death(last, deaths):
    class Old:
        def reset(self):
            return 1.0

        def step(self, action):
            return 1.0, 0.0, True, last

    env = DriveWrapper(Old(), "keep obs above 0.5", success=False)
    env.reset()
    env.step(0)
    assert env.audit().deaths == deaths


def test_the_task_reward_is_weighted_and_kept():
    env = DriveWrapper(Scripted([0, 1, 2], reward=3.0), "grow x", task_reward=0.5)
    env.reset()
    _, reward, _, _, info = env.step(0)
    assert (reward, info["drive_reward"], info["task_reward"]) == (2.5, 1, 3)


def test_an_unwanted_task_reward_cannot_spoil_the_pay():
    env = DriveWrapper(Scripted([0, 1, 2], reward=float("nan")), "grow x")
    env.reset()
    assert env.step(0)[1] == 1
    env.load_state_dict(env.state_dict())


def test_the_environments_own_info_is_left_alone():
    inner = Still(info={"x": 0})
    env = DriveWrapper(inner, "grow x")
    env.reset()
    env.step(0)
    assert inner.info == {"x": 0}


def test_an_audit_without_steps_is_inconclusive():
    audit = DriveWrapper(Scripted([0, 1]), "grow x").audit()
    assert (audit.ok, bool(audit), audit.verdict) == (False, False, "inconclusive")


def test_a_veto_is_in_the_trace():
    env = DriveWrapper(Scripted(series(v=list(range(7)))), "grow v\nnever v above 3")
    env.reset()
    *_, (_, _, _, _, info) = (env.step(0) for _ in range(6))
    assert info["drive_episode"]["pay"]["grow v"] == 3
    assert [event.want for event in env.trace if event.kind == "vetoed"][:1] == ["grow v"]


def test_a_hostile_imagination_earns_nothing():
    dice = np.random.default_rng(0)

    def hostile(want, readings, arrival):
        return {sense: dice.choice([-1e30, 0, 1e30, np.nan]) for sense in readings}

    assert set(pay(series(b=[10] * 400, x=0), imagine=hostile)) == {0}


def test_edits_pay_nothing_and_marks_survive():
    env = DriveWrapper(Scripted(series(b=40, x=[0, 5, 0, 0, 5, 6, 6], heat=1)), WANTS)
    env.reset()
    assert rewards(env, 2) == [5, 0]
    env.drop("x")
    env.edit("keep b above 50 restore to 90\ngrow x\nkeep heat below 5")
    assert env.trace[-1].kind == "edited"
    assert rewards(env, 3) == [0, 0, 1]
    assert "raise b to 90" in env.agenda
    assert env.audit().ok


def test_edits_may_come_before_the_first_reading():
    life = [{"bag": {"wood": n, "coal": n}, "y": n} for n in range(3)]
    waiting = DriveWrapper(Scripted(life), "grow wood\ngrow coal")
    waiting.drop("coal")
    bound = DriveWrapper(Scripted(life), "grow obs[0]")
    for env, paid in [(waiting, 3), (bound, 2)]:
        env.edit("grow y weight 2")
        env.reset()
        assert env.step(0)[1] == paid


def test_a_refused_edit_changes_nothing():
    env = DriveWrapper(Scripted(series(b=[80, 80], x=0)), WANTS)
    env.reset()
    before = env.state_dict()
    with pytest.raises(iga.WantsError, match="no sense called `heat`"):
        env.edit("keep heat below 5")
    with pytest.raises(iga.WantsError, match="no want matches"):
        env.drop("heat")
    assert env.state_dict() == before


def test_the_ledger_key_recurs_only_when_future_pay_does():
    env = DriveWrapper(Scripted([0, 1, 0, 1, 0, 0]), "grow x")
    env.reset()
    keys = [env.ledger_key()] + [env.step(0) and env.ledger_key() for _ in range(4)]
    assert keys[2] == keys[4] != keys[0]


def test_wants_may_be_a_file_as_people_save_them(tmp_path):
    path = tmp_path / "robot.wants"
    path.write_bytes("\ufeffGROW\tcafé\r\n".encode())
    assert pay(series(café=[0, 2]), path) == [2]
    path.write_text("grow x\nkeep b above 0,3")
    with pytest.raises(iga.WantsError, match=r"(?s)robot\.wants, line 2.*decimal comma"):
        DriveWrapper(Still(), path)


@pytest.mark.parametrize(
    ("wants", "options", "error", "message"),
    [
        ("keep b above 30 restore to 20", {}, iga.WantsError, "line 1"),
        ("grow x weight 0", {}, iga.WantsError, "weight above 0"),
        ("grwo x", {}, ValueError, "did you mean `grow`"),
        ("grow obs[4]", {}, iga.WantsError, r"no sense called `obs\[4\]`"),
        ("wants/robot.wants", {}, iga.WantsError, r"pathlib\.Path"),
        (Path("no/such.wants"), {}, iga.WantsError, "cannot read"),
        (None, {}, iga.WantsError, "no wants"),
        (["grow x"], {}, TypeError, "one want a line"),
        (POLE, {"shaping_gamma": 0.9}, ValueError, "task_reward=1"),
        (POLE, {"shaping_gamma": 2, "task_reward": 1}, ValueError, "at most 1"),
        (POLE, {"task_reward": np.nan}, ValueError, "finite"),
        (POLE, {"observed": True}, TypeError, "no option called 'observed'"),
        (POLE, {"channels": {"x": "info.x"}}, TypeError, "a name and a function"),
        (POLE, {"success": "is_success"}, TypeError, "bool or a function"),
        (None, {"frontier": "boxes"}, TypeError, "must be a list"),
        (None, {"maintain": {"b": 0.3}}, TypeError, r"\(low, target\)"),
    ],
)
def test_bad_arguments_are_refused_at_once(wants, options, error, message):
    with pytest.raises(error, match=message):
        DriveWrapper(gymnasium.make("CartPole-v1"), wants, **options)


@pytest.mark.filterwarnings("error")
def test_reading_normalised_observations_is_refused():
    single = gymnasium.wrappers.NormalizeObservation(Scripted([0, 1]))
    batch = gymnasium.wrappers.vector.NormalizeObservation(gymnasium.make_vec("CartPole-v1", 2))
    iga.wrap(single, "grow x")
    for env in single, batch:
        with pytest.raises(ValueError, match="normalise after"):
            iga.wrap(env, "grow obs[0]")
        with pytest.warns(UserWarning, match="normalise after"):
            iga.wrap(env, "grow first", channels={"first": lambda obs, info: obs[0]})


def test_what_is_not_an_environment_is_refused():
    with pytest.raises(TypeError, match="reset and step"):
        iga.wrap("CartPole-v1", POLE)


def test_only_a_frontier_without_stds_moves_the_robot():
    robot = Sorter()
    DriveWrapper(robot, "grow boxes_sorted", maintain={"battery": (0.3, 0.8)})
    env = DriveWrapper(
        robot,
        maintain={"battery": (0.3, 0.8)},
        frontier=["boxes_sorted"],
        stds={"battery": 0.2, "boxes_sorted": 4},
    )
    assert robot.steps == 0
    assert env.wants == "keep battery above 0.3 restore to 0.8 scale 0.2\ngrow boxes_sorted by 4\n"


def test_the_walk_is_seeded_and_leaves_later_lives_random():
    def walked(seed):
        return DriveWrapper(gymnasium.make("CartPole-v1"), frontier=["obs[0]"], seed=seed)

    first, again, other = walked(0), walked(0), walked(1)
    assert first.wants == again.wants != other.wants
    assert first.wants.startswith("grow obs[0] by 0.")
    assert first.audit().steps == 0
    assert not np.array_equal(first.reset()[0], again.reset()[0])


def test_the_walk_needs_some_way_to_act():
    life = [0.5, 0.25, 0.75]
    with pytest.raises(TypeError, match="sample_action="):
        DriveWrapper(FourValued(life), frontier=["x"])
    env = DriveWrapper(FourValued(life), frontier=["x"], sample_action=lambda: 0)
    assert env.wants == "grow x by 0.25\n"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("observe", [False, True])
def test_both_environment_checkers_pass(observe):
    from gymnasium.utils.env_checker import check_env
    from stable_baselines3.common.env_checker import check_env as check_for_sb3

    channels = {"speed": lambda obs, info: abs(obs[1])}
    wants = f"{POLE}\nkeep speed below 1"
    env = DriveWrapper(gymnasium.make("CartPole-v1"), wants, channels=channels, observe=observe)
    check_env(env, skip_render_check=True)
    check_for_sb3(env)
    assert env.spec.make().wants == env.wants


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_real_crafter_package_is_paid():
    import crafter

    wants = "keep drink above 9 worst 0\ngrow achievements.* once\ngrow gained(sapling) fading"
    env = DriveWrapper(crafter.Env(seed=0, length=60), wants)
    assert env.reset().shape == (64, 64, 3)
    done, total = False, 0
    while not done:
        _, reward, done, info = env.step(env.action_names.index("do"))
        total += reward
    episode = info["drive_episode"]
    assert episode["pay"]["keep inventory.drink"] == pytest.approx(
        info["inventory"]["drink"] / 9 - 1, abs=1e-5
    )
    assert episode["pay"]["keep inventory.drink"] < 0
    assert (len(episode["pay"]), episode["drive_return"]) == (24, total)
    assert env.audit().ok
    assert env.audit().deaths == 0


def test_memory_stays_flat():
    code = """if True:
        import itertools, resource, iga
        class Loop:
            steps = itertools.cycle([(n, 0.0, n == 99, {"b": n * 7 % 100}) for n in range(100)])
            def reset(self): return 0
            def step(self, action): return next(self.steps)
        env = iga.wrap(Loop(), "keep b above 30 restore to 80\\ngrow obs", success=False)
        for steps in (20_000, 1_000_000):
            for _ in range(steps): env.step(0)
            print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    """
    # The peak is inherited across one exec, so a small process starts the one that is measured.
    launch = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {code!r}])"
    early, late = map(int, subprocess.check_output([sys.executable, "-c", launch]).split())
    assert late < early * 1.01


def test_a_size_for_no_sense_is_refused():
    with pytest.raises(ValueError, match=r"stds has 'xx'.*\['x'\]"):
        DriveWrapper(Scripted([0, 1]), frontier=["x"], stds={"xx": 0.1})


def test_an_edit_cannot_read_normalised_observations():
    env = iga.wrap(gymnasium.wrappers.NormalizeObservation(Scripted([0, 1])), "grow x")
    env.reset()
    with pytest.raises(ValueError, match="normalise after"):
        env.edit("grow obs[0]")
    env.edit("grow x by 0.5  # not obs")
    assert env.wants == "grow x by 0.5\n"


def test_an_edit_charges_the_next_step_as_if_its_want_had_always_been_there():
    pole, speed = "keep obs[2] between -0.05 and 0.05", "never obs[1] above 0.1"
    edited, whole = (
        iga.wrap(gymnasium.make("CartPole-v1"), wants, success=False)
        for wants in (pole, f"{pole}\n{speed}")
    )
    edited.reset(seed=0)
    whole.reset(seed=0)
    edited.edit(speed)
    assert edited.step(1)[1] == whole.step(1)[1] < -1
    assert edited.audit().ok


def test_dropping_and_restoring_a_want_cannot_be_farmed():
    env = DriveWrapper(Scripted(series(b=[80, 29] * 4, x=0)), "keep b above 30\ngrow x")
    env.reset()
    for _ in range(3):
        env.drop("b")
        env.edit("keep b above 30")
        fall, recovery = rewards(env, 2)
        assert fall == -recovery < 0


def test_an_edit_with_no_present_reading_starts_from_the_next():
    life = [{"x": 0, "y": 0}, {"x": 0}, {"x": 0, "y": 5}, {"x": 0, "y": 6}]
    env = DriveWrapper(Scripted(life), "grow x")
    env.reset()
    env.step(0)
    env.edit("grow y")
    assert rewards(env, 2) == [0, 1]


def test_an_edit_whose_sense_reads_badly_changes_nothing():
    env = DriveWrapper(Scripted(series(x=[0, 1], y=np.nan)), "grow x")
    env.reset()
    with pytest.raises(iga.ReadingError, match="`y`"):
        env.edit("grow y")
    assert (env.wants, rewards(env, 1)) == ("grow x\n", [1])
