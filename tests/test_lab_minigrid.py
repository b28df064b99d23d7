"""The Lab beside the real MiniGrid: where they agree step by step, and where they differ."""

from functools import cache

import gymnasium
import numpy as np
import pytest
from minigrid import wrappers
from minigrid.core.world_object import Ball, Box, Key

import iga  # noqa: F401

L1 = "iga/Lab-L1-v0"
EAST, SOUTH, WEST, NORTH, PICK_UP, PUT_DOWN, USE, WAIT = range(8)
SIGNS = {"wall": "#", "door": "D", "goal": "G", "key": "k", "ball": "p", "box": "p"}
COLOURS = ["red", "green", "blue", "purple", "yellow", "grey"]
GREY_WALL, YELLOW_DOOR, YELLOW_KEY = [2, 5, 0], [4, 4, 2], [5, 4, 0]


@cache
def life_in_minigrids_colours():
    envs = gymnasium.make_vec("iga/Lab-L0-v0", 4000, mission=False)
    boards = envs.reset(seed=0)[0]["image"].reshape(4000, -1, 3).tolist()
    return next(
        seed
        for seed, (board, truth) in enumerate(zip(boards, envs.truth(), strict=True))
        if GREY_WALL in board and YELLOW_DOOR in board and truth["key"]["markers"][0] == YELLOW_KEY
    )


class Pair:
    """MiniGrid's DoorKey-8x8, and the same layout in the Lab under both views."""

    def __init__(self):
        door_key = gymnasium.make("MiniGrid-DoorKey-8x8-v0", max_steps=64)
        self.theirs, self.core = wrappers.MoveActionWrapper(door_key), door_key.unwrapped
        self.full, self.ego = (gymnasium.make(L1, view=view) for view in ("full", "ego7"))

    def reset(self, seed, pebble=False):
        core, life = self.core, life_in_minigrids_colours()
        self.theirs.reset(seed=seed)
        if pebble:
            self.full.reset(seed=life)
            shape, colour, _ = self.full.unwrapped.truth()["pebble"]["markers"][0]
            thing = [Key, Ball, Box][shape - 5](COLOURS[colour])
            core.place_obj(thing)
        rows = [
            [SIGNS[it.type] if (it := core.grid.get(x, y)) else "." for x in range(8)]
            for y in range(8)
        ]
        if pebble:
            rows[thing.cur_pos[1]][thing.cur_pos[0]] = "p"
        rows[core.agent_pos[1]][core.agent_pos[0]] = ">v<^"[core.agent_dir]
        options = {"scene": " ".join(map("".join, rows))}
        shown = [env.reset(seed=life, options=options)[0] for env in (self.full, self.ego)]
        return self.agree(core.gen_obs(), *shown)

    def step(self, action):
        """Whether every observation, reward and flag agrees."""
        theirs, full, ego = (env.step(action) for env in (self.theirs, self.full, self.ego))
        self.reward, self.is_over = theirs[1], theirs[2] or theirs[3]
        return theirs[1:4] == full[1:4] == ego[1:4] and self.agree(theirs[0], full[0], ego[0])

    def agree(self, theirs, full, ego):
        body, board = tuple(self.core.agent_pos), full["image"].copy()
        board[body] = full["under"][body]
        held = self.core.carrying.encode() if self.core.carrying else (1, 0, 0)
        return (
            np.array_equal(ego["image"], theirs["image"])
            and ego["direction"] == full["direction"] == theirs["direction"]
            and full["image"][body][0] == 10
            and np.array_equal(board, self.core.grid.encode())
            and tuple(full["hand"]) == held
        )

    def faced(self, action):
        step = [(1, 0), (0, 1), (-1, 0), (0, -1)][action if action < 4 else self.core.agent_dir]
        return self.core.grid.get(*np.add(self.core.agent_pos, step))

    def is_shared(self, action):
        """False for the acts whose rules differ, each of which has a test below."""
        faced = self.faced(action)
        if faced is None or faced.type not in ("door", "box"):
            return True
        if action == USE:
            return faced.type == "door" and not faced.is_open
        holds_key = self.core.carrying and self.core.carrying.encode() == tuple(YELLOW_KEY)
        return not (action < 4 and faced.type == "door" and faced.is_locked and holds_key)

    def solve_until_the_door(self):
        """Follow the Lab's script until its next move would unlock the door. Return the rest."""
        actions = self.full.unwrapped.solution()
        while self.is_shared(actions[0]):
            assert self.step(actions.pop(0))
        return actions


def test_random_play_agrees_with_minigrid_at_every_step():
    pair, random, held, steps = Pair(), np.random.default_rng(0), set(), 0
    for seed in range(60):
        assert pair.reset(seed, pebble=True)
        pair.is_over = False
        while not pair.is_over:
            if pair.is_shared(action := int(random.integers(8))):
                assert pair.step(action), f"layout {seed}, step {pair.core.step_count}"
                held.add(pair.core.carrying and pair.core.carrying.encode())
                steps += 1
    assert len(held) == 3 and steps > 3000


def before_the_door(pair):
    """Yields each layout's remaining script, with the key in hand and the locked door faced."""
    for seed in range(150):
        assert pair.reset(seed)
        rest = pair.solve_until_the_door()
        if pair.core.agent_dir == rest[0]:
            yield rest


def test_unlocking_and_the_goals_reward_agree_with_minigrid():
    pair, rewards = Pair(), []
    for rest in before_the_door(pair):
        assert all(pair.step(action) for action in [USE, *rest])
        assert pair.is_over and pair.reward == 1 - 0.9 * (pair.core.step_count / 64)
        rewards.append(pair.reward)
    assert len(set(rewards)) > 4


def test_walking_into_a_door_with_the_key_opens_it_only_in_the_lab():
    pair = Pair()
    next(before_the_door(pair))
    assert pair.full.step(EAST)[4]["open_doors"] == 1
    pair.theirs.step(EAST)
    assert pair.faced(EAST).is_locked


def test_an_open_door_shuts_again_only_in_minigrid():
    pair = Pair()
    next(before_the_door(pair))
    assert pair.step(USE) and not pair.step(USE)
    assert not pair.faced(USE).is_open and pair.full.step(WAIT)[4]["open_doors"] == 1


def test_shapes_and_colours_mean_nothing_in_the_lab():
    """In MiniGrid only a key of the door's colour unlocks, and using a box removes it."""
    env, looks = gymnasium.make("iga/Lab-L0-v0"), set()
    for seed in range(150):
        start, _ = env.reset(seed=seed, options={"scene": "##### #>kD# ###G# ##### #####"})
        assert np.array_equal(env.step(USE)[0]["image"], start["image"])
        *_, (last, _, terminated, _, _) = map(env.step, [PICK_UP, EAST, EAST, SOUTH])
        assert terminated
        looks.add(tuple(last["hand"]))
    assert len(looks) == 18


@pytest.mark.parametrize("view", ["full", "ego7"])
@pytest.mark.parametrize(
    "wrapper",
    [
        wrappers.ImgObsWrapper,
        wrappers.OneHotPartialObsWrapper,
        wrappers.FlatObsWrapper,
        wrappers.DictObservationSpaceWrapper,
        wrappers.ReseedWrapper,
        wrappers.StochasticActionWrapper,
    ],
)
def test_minigrids_wrappers_work_on_the_lab(wrapper, view):
    env = wrapper(gymnasium.make("iga/Lab-L3-v0", view=view))
    shown = [env.reset()[0], *(env.step(action)[0] for action in range(9))]
    assert all(observation in env.observation_space for observation in shown)


@pytest.mark.parametrize(
    "wrapper", [wrappers.ImgObsWrapper, wrappers.OneHotPartialObsWrapper, wrappers.FlatObsWrapper]
)
def test_wrapped_images_equal_minigrids_own(wrapper):
    pair = Pair()
    pair.reset(0)
    ours, theirs = (wrapper(env).step(SOUTH)[0] for env in (pair.ego, pair.theirs))
    if isinstance(ours, dict):
        ours, theirs = ours["image"], theirs["image"]
    elif ours.ndim == 1:
        # The missions' letters follow the image, and differ.
        ours, theirs = ours[:147], theirs[:147]
    assert np.array_equal(ours, theirs)


def test_stable_baselines_trains_through_minigrids_wrappers():
    from stable_baselines3 import PPO

    env = wrappers.FlatObsWrapper(gymnasium.make(L1, view="ego7"))
    model = PPO("MlpPolicy", env, n_steps=80, batch_size=80, n_epochs=1, seed=0)
    assert model.learn(80).num_timesteps == 80
