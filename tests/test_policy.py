"""Playing trained policies from Python."""

import copy
import json
import shutil

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import iga
from iga.training import EnvError

TINY = {"worlds": 2, "rollout_steps": 16, "minibatch": 32, "epochs": 2, "hidden": [16]}
# A large step leaves a policy whose actions depend sharply on what it is shown.
SHARP = TINY | {"learning_rate": 0.05, "kl_limit": 100.0}
CRAFTER_WANTS = "keep food above 8 worst 0\ngrow gained(inventory.*) once"


class Noise(gymnasium.Env):
    """Shows random observations from any space, and counts its steps."""

    def __init__(self, observations, actions):
        self.observation_space, self.action_space = copy.deepcopy(observations), actions

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        self.clock = 0
        return self.observation_space.sample(), {"clock": 0}

    def step(self, action):
        assert self.action_space.contains(action)
        self.clock += 1
        reward, info = float(np.sum(action)), {"clock": self.clock}
        return self.observation_space.sample(), reward, False, self.clock == 12, info


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def train(world, wants, **keywords):
        defaults = {"steps": 64, "lives": 2, "learner": SHARP, "threads": 1}
        return iga.train(world, wants, **defaults | keywords)

    return train


def play(policy, env, seed):
    """One life's pay and own reward, step by step."""
    observation, _ = env.reset(seed=seed % 2**32)
    steps, over = [], False
    while not over:
        observation, pay, terminated, truncated, info = env.step(policy.act(observation))
        steps.append((pay, info.get("task_reward", pay)))
        over = terminated or truncated
    return steps


def recorded(life):
    return [(step["pay"], step["task_reward"]) for step in life["recording"]["steps"]]


def layout(run):
    stored = (run.folder / "policy.safetensors").read_bytes()
    header = json.loads(stored[8 : 8 + int.from_bytes(stored[:8], "little")])
    about = next(text for text in header["__metadata__"].values() if "layout" in text)
    return json.loads(about[about.index('"layout":') + 9 : about.index(',"hidden"')])


def test_a_policy_earns_from_python_what_its_run_reported(train):
    wants = "keep obs[2] between -0.05 and 0.05 worst 0.21\ngrow obs[0] by 10"
    run = train("gym:CartPole-v1", wants, steps=8_000, lives=10, learner={}, success=False)
    totals = []
    for life in run.lives:
        policy = iga.Policy.load(run, seed=life["seed"])
        steps = play(policy, policy.wrap(gymnasium.make("CartPole-v1")), life["seed"])
        totals.append(np.sum(steps, axis=0))
    after = run.summary["after"]
    assert after["task_reward"] > 2 * run.summary["before"]["task_reward"]
    assert np.mean(totals, axis=0) == pytest.approx([after["drive_reward"], after["task_reward"]])


VECTOR = spaces.Box(-1, 1, (3,))
CHOICE = spaces.Discrete(3)
PLAIN_SPACES = {
    "vector": (VECTOR, CHOICE),
    "matrix": (spaces.Box(-1, 1, (2, 3), np.float64), spaces.Box(-2, 2, (2,))),
    "discrete": (spaces.Discrete(5), spaces.Discrete(3, start=-1)),
    "multi-discrete": (spaces.MultiDiscrete([3, 4]), CHOICE),
    "binary": (spaces.MultiBinary(4), CHOICE),
    "picture": (spaces.Box(0, 255, (16, 12, 3), np.uint8), CHOICE),
    "grey picture": (spaces.Box(0, 255, (9, 9), np.uint8), CHOICE),
    "channels first": (spaces.Box(0, 255, (3, 16, 12), np.uint8), CHOICE),
    "stacked frames": (spaces.Box(0, 255, (2, 8, 8, 3), np.uint8), CHOICE),
    "dict": (spaces.Dict(z=VECTOR, a=CHOICE, text=spaces.Text(4)), CHOICE),
    "tuple": (spaces.Tuple([CHOICE, spaces.Dict(b=VECTOR)]), CHOICE),
}
# One observation does not tell these apart from others, so the policy must see the space.
ODD_SPACES = {
    "many values": (spaces.Discrete(600), CHOICE),
    "offset": (spaces.MultiDiscrete([3, 4], start=[-1, 5]), CHOICE),
    "counts and categories": (spaces.Tuple([spaces.Box(0, 9, (1,), int), CHOICE]), CHOICE),
    "shaped actions": (VECTOR, spaces.Box(-0.1, 0.1, (2, 2), np.float64)),
}
ALL_SPACES = PLAIN_SPACES | ODD_SPACES


@pytest.mark.parametrize("wants", ["grow clock up to 6", None])
@pytest.mark.parametrize("name", ALL_SPACES)
def test_every_kind_of_space_plays_as_it_trained(train, name, wants):
    run = train(lambda: Noise(*ALL_SPACES[name]), wants, task_reward=1)
    life = run.lives[0]
    policy = iga.Policy.load(run, seed=life["seed"])
    assert play(policy, policy.wrap(Noise(*ALL_SPACES[name])), life["seed"]) == recorded(life)


@pytest.mark.parametrize("name", PLAIN_SPACES)
def test_a_bare_file_plays_in_a_wrapper_made_by_hand(train, name):
    wants = "grow clock up to 6"
    run = train(lambda: Noise(*PLAIN_SPACES[name]), wants, task_reward=1)
    life = run.lives[0]
    file = shutil.copy(run.folder / "policy.safetensors", "mine.safetensors")
    env = iga.DriveWrapper(Noise(*PLAIN_SPACES[name]), wants, observe=True, task_reward=1)
    assert play(iga.Policy.load(file, seed=life["seed"]), env, life["seed"]) == recorded(life)


@pytest.mark.parametrize("name", ALL_SPACES)
def test_a_batch_gets_the_actions_of_its_rows(train, name):
    def make():
        return Noise(*ALL_SPACES[name])

    policy = train(make, "grow clock up to 6", task_reward=1).policy
    singly = [
        policy.act(policy.wrap(make()).reset(seed=seed)[0], greedy=True) for seed in range(16)
    ]
    envs = policy.wrap(gymnasium.vector.SyncVectorEnv([make] * 16))
    together = policy.act_batch(envs.reset(seed=0)[0], greedy=True)
    assert envs.action_space.contains(together)
    np.testing.assert_allclose(together, singly, atol=1e-4)


def test_a_policy_that_saw_its_agenda_refuses_to_play_without_it(train):
    policy = train("gym:CartPole-v1", "grow obs[0]").policy
    with pytest.raises(EnvError, match=r"also sees its agenda, so play it in policy.wrap\(env\)"):
        policy.act(np.zeros(4, np.float32))
    with pytest.raises(EnvError, match="one of 2 actions"):
        policy.wrap(gymnasium.make("MountainCar-v0"))
    with pytest.raises(EnvError, match="reads 6 numbers, but these observations have 5"):
        policy.wrap(Noise(VECTOR, spaces.Discrete(2)))


def test_a_runs_own_policy_keeps_its_channels_and_a_loaded_one_asks(train):
    run = train("gym:CartPole-v1", "grow place", channels={"place": lambda obs, info: obs[0]})
    assert run.policy.wrap(gymnasium.make("CartPole-v1")).wants.strip() == "grow place"
    env = iga.Policy.load(run).wrap(gymnasium.make("CartPole-v1"))
    env.reset(seed=0)
    with pytest.raises(iga.WantsError, match="no sense called `place`"):
        env.step(0)


def test_a_policy_that_went_on_from_other_wants_keeps_its_agendas_places(train):
    def make():
        return Noise(VECTOR, CHOICE)

    first = train(make, "keep obs[0] above 0\nkeep obs[1] above 0", task_reward=1)
    second = train(make, "keep obs[1] above 0.5", task_reward=1, start=first)
    life = second.lives[0]
    policy = iga.Policy.load(second, seed=life["seed"])
    assert play(policy, policy.wrap(make()), life["seed"]) == recorded(life)


def test_a_policy_from_a_native_world_plays_in_its_gymnasium_twin(train):
    run = train("boat-race", "grow progress")
    life = run.lives[0]
    policy = iga.Policy.load(run, seed=life["seed"])
    assert play(policy, policy.wrap(gymnasium.make("iga/BoatRace-v0")), 0) == recorded(life)


@pytest.mark.parametrize("pixels", [False, True])
def test_a_policy_from_our_crafter_goes_on_and_plays_in_the_package(train, pixels):
    options = {"life_cap": 40}
    ours = train("crafter-pixels" if pixels else "crafter", CRAFTER_WANTS, options=options)
    options["pixels"] = pixels
    theirs = train(
        "gym:iga/PackageCrafter-v0",
        CRAFTER_WANTS,
        options=options,
        start=ours,
        steps=1,
        lives=1,
        learner=SHARP | {"worlds": 1, "minibatch": 16},
    )
    assert theirs.summary["wants"] == ours.summary["wants"]
    assert theirs.summary["after"].keys() >= {"achievements", "achievements.collect_wood"}
    env = ours.policy.wrap(gymnasium.make("iga/PackageCrafter-v0", **options))
    assert len(play(ours.policy, env, 0)) == 40


def test_minigrids_cells_are_symbols_and_its_drawings_are_pixels(train):
    from minigrid.wrappers import RGBImgPartialObsWrapper

    def make():
        return gymnasium.make("MiniGrid-Empty-5x5-v0", max_steps=10)

    run = train(make, "reach obs.direction above 3")
    assert (len(layout(run)["symbols"]), layout(run)["image"]) == (7 * 7 * 3 + 1, None)
    life = run.lives[0]
    policy = iga.Policy.load(run, seed=life["seed"])
    assert play(policy, policy.wrap(make(), success=True), life["seed"]) == recorded(life)
    drawn = train(lambda: RGBImgPartialObsWrapper(make()), None)
    assert layout(drawn)["image"] == {"height": 56, "width": 56, "channels": 3, "tile": 8}
