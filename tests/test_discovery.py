"""Sense discovery from Python, and counters in Gymnasium's environments."""

import pickle
from typing import ClassVar

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

import iga
from iga.discovery import Counted
from iga.training import EnvError

QUICK = {"steps": 1024, "lives": 2}


class Garden(gymnasium.Env):
    """`sow` turns a bare bed to 5, the weather changes by itself, and nothing else acts."""

    metadata: ClassVar = {"actions": ["rest", "sow", "hum", "stare"]}
    action_space = spaces.Discrete(4)
    observation_space = spaces.Dict(
        beds=spaces.MultiDiscrete(np.full((3, 3), 3), start=np.full((3, 3), 4)),
        weather=spaces.Discrete(3, start=-1),
    )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.beds, self.steps = np.full((3, 3), 4), 0
        return self.seen(), {"age": 0}

    def seen(self):
        return {"beds": self.beds.copy(), "weather": int(self.np_random.integers(-1, 2))}

    def step(self, action):
        self.steps += 1
        if action == 1:
            self.beds.flat[self.np_random.integers(9)] = 5
        return self.seen(), 0.0, False, self.steps == 20, {"age": self.steps}


SOWN = "count sown after sow when beds gains 5\ngrow sown up to 2"


def test_a_python_world_is_mined_and_its_next_generation_learns_the_event(tmp_path):
    first = iga.train(Garden, "keep age below 100", out=tmp_path / "first", **QUICK)
    found = iga.discover(first, steps=8000)
    assert [it["definition"] for it in found.proposed] == ["after sow when beds gains 5"]
    assert {it["verdict"] for it in found.events if "weather" in it["name"]} == {"self_driven"}
    assert found.path.read_text() == str(found)
    with pytest.raises(ValueError, match="file here already"):
        iga.discover(first)
    with pytest.raises(EnvError, match="made by a function"):
        iga.discover(first.folder, tmp_path / "other.wants")

    second = iga.train(Garden, found.path, start=first, out=tmp_path / "second", **QUICK)
    assert second.summary["after"]["drive_reward"] == 1
    env = second.policy.wrap(Garden())
    observation, _ = env.reset(seed=0)
    second.policy.act(observation)
    assert [env.step(action)[1] for action in (0, 1, 1)] == [0, 1, 0]


def test_minigrid_is_mined_in_its_own_words(tmp_path):
    run = iga.train("gym:MiniGrid-DoorKey-5x5-v0", None, out=tmp_path / "run", **QUICK)
    found = [it["definition"] for it in iga.discover(run).proposed]
    assert "after pickup when hand gains key" in found
    assert "after toggle when faced_state gains open" in found
    assert not [it for it in found if it.split()[1] in ("left", "right", "forward", "done")]


def test_a_built_in_world_brings_its_legend_to_gymnasium():
    wants = "count got after do when sapling rises while faced is grass\ngrow got fading"
    env = Counted(gymnasium.make("iga/Crafter-v0"), wants)
    _, info = env.reset(seed=0)
    for _ in range(60):
        *_, info = env.step(5)
    assert info["got"] == info["collected"]["sapling"] > 0


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_counted_keeps_gymnasiums_contract_and_pickles_in_mid_life():
    check_env(Counted(Garden(), SOWN), skip_render_check=True)
    env = iga.wrap(Counted(Garden(), SOWN), SOWN)
    env.reset(seed=0)
    paid = env.step(1)[1]
    copy = pickle.loads(pickle.dumps(env))
    rest = [[it.step(1)[1] for _ in range(15)] for it in (env, copy)]
    assert rest[0] == rest[1] and paid + sum(rest[0]) == 2
    assert env.audit().ok


def test_what_cannot_be_counted_is_refused_with_the_way_out():
    with pytest.raises(iga.WantsError, match=r"iga\.discovery\.Counted"):
        env = iga.wrap(Garden(), SOWN)
        env.reset(seed=0)
        env.step(0)
    with pytest.raises(iga.WantsError, match=r"(?s)line 1.*choose from: 6, 4, 5"):
        Counted(Garden(), SOWN.replace("gains 5", "gains 0"))
    with pytest.raises(EnvError, match="Discrete actions"):
        Counted(gymnasium.make("Pendulum-v1"), SOWN)
    with pytest.raises(TypeError, match="each environment"):
        Counted(gymnasium.make_vec("CartPole-v1", 2), SOWN)
    for legend, problem in [({"beds": 3}, "cannot read"), ({"beds": ([10], [])}, "does not fit")]:
        env = Garden()
        env.metadata = {**env.metadata, "legend": legend}
        with pytest.raises(ValueError, match=problem):
            Counted(env, SOWN)


def test_a_second_generation_plays_a_batch_of_counted_environments(tmp_path):
    run = iga.train(Garden, SOWN, out=tmp_path / "run", **QUICK)
    env = run.policy.wrap(gymnasium.vector.SyncVectorEnv([lambda: Counted(Garden(), SOWN)] * 2))
    env.reset(seed=0)
    assert env.step(np.array([1, 0]))[1].tolist() == [1, 0]


def test_actions_that_share_a_name_go_by_their_numbers():
    env = Garden()
    env.metadata = {"actions": ["wait", "wait", "hum", "stare"]}
    env = Counted(env, SOWN.replace("after sow", "after 1"))
    env.reset(seed=0)
    assert env.step(1)[4]["sown"] == 1


def test_a_counter_cannot_take_over_the_short_name_of_a_sense():
    wants = "count wood after do when sapling rises\ngrow wood once"
    with pytest.raises(ValueError, match=r"inventory\.wood"):
        Counted(gymnasium.make("iga/Crafter-v0"), wants)


def test_a_scrolling_notebook_is_no_event(tmp_path):
    run = iga.train("lab-l1", None, options={"view": "notebook"}, out=tmp_path / "run", **QUICK)
    found = [it["definition"] for it in iga.discover(run, steps=40_000).proposed]
    assert any(it.startswith("after pick_up when") for it in found) and len(found) < 15


def test_a_run_with_numbered_actions_goes_on_once_they_have_names(tmp_path):
    class Unnamed(Garden):
        metadata: ClassVar = {}

    first = iga.train(Unnamed, None, out=tmp_path / "first", **QUICK)
    second = iga.train(Garden, SOWN, start=first, out=tmp_path / "second", **QUICK)
    assert second.summary["after"]["drive_reward"] > 0
