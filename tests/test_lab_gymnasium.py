"""The Lab keeps Gymnasium's contract, gives nothing away, and saves and restores."""

import copy
import json
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

import iga
from iga.envs import LabDemonstrator

L1 = "iga/Lab-L1-v0"
LEVELS = [f"iga/Lab-L{level}-v0" for level in range(5)]
VIEWS = ["full", "ego7", "rgb"]
OBJECTS = Path(__file__).parent.parent / "crates/worlds/src/lab/objects.toml"
EAST, PICK_UP, WAIT = 0, 4, 7
HALL = "######## #>k.D.G# #l..#..# #p..#..# #...#..# #...#..# #...#..# ########"
KINDS = [gymnasium.make, lambda name, **options: gymnasium.make_vec(name, 3, **options)]


def play(env, steps, seed=0):
    """Every step's results under seeded random actions, resetting a single env as needed."""
    results = []
    for action in np.random.default_rng(seed).integers(9, size=(steps, *env.action_space.shape)):
        results.append(env.step(action))
        if isinstance(env, gymnasium.Env) and (results[-1][2] or results[-1][3]):
            results.append(env.reset())
    return tuple(results)


def same(left, right):
    return data_equivalence(left, right, exact=True)


def begun(name=L1, seed=0, **options):
    env = gymnasium.make(name, **options).unwrapped
    env.reset(seed=seed)
    return env


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("name", [*LEVELS, "iga/Lab-Mimic-v0"])
def test_gymnasium_accepts_the_lab(name, view):
    env = gymnasium.make(name, view=view).unwrapped
    check_env(env)
    assert all(result[0] in env.observation_space for result in play(env, 100))


def test_a_seed_starts_a_life_and_other_resets_start_its_episodes():
    env = begun(seed=5)
    truth = env.truth()
    boards = [env.reset()[0]["image"] for _ in range(20)]
    assert env.truth() == truth
    assert len({board.tobytes() for board in boards}) == 20
    shown = {tuple(cell) for board in boards for cell in board.reshape(-1, 3) if 5 <= cell[0] <= 7}
    assert shown == {tuple(marker) for kind in truth.values() for marker in kind["markers"]}
    env.reset(seed=6)
    assert env.truth() != truth
    env.reset(seed=5)
    assert same(env.reset()[0]["image"], boards[0])


def test_automatic_resets_keep_each_life():
    envs = gymnasium.make_vec(L1, 4)
    envs.reset(seed=10)
    assert sum(result[3].sum() for result in play(envs, 200)) >= 8
    assert envs.truth() == [begun(seed=10 + row).truth() for row in range(4)]


def test_the_life_option_gives_every_world_one_deal_and_its_own_episodes():
    envs = gymnasium.make_vec(L1, 4, life=3)
    boards = [envs.reset(seed=0)[0]["image"], *(envs.reset()[0]["image"] for _ in range(3))]
    assert envs.truth() == [begun(seed=3).truth()] * 4
    assert len({board.tobytes() for board in np.concatenate(boards)}) == 16


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("mode", list(AutoresetMode)[:2])
def test_the_native_batch_gives_what_gymnasiums_own_gives(mode, view):
    native = gymnasium.make_vec("iga/Lab-L4-v0", 3, view=view, autoreset_mode=mode, threads=2)
    plain = gymnasium.make_vec(
        "iga/Lab-L4-v0", 3, "sync", vector_kwargs={"autoreset_mode": mode}, view=view
    )
    assert isinstance(native, iga.envs.LabVectorEnv)
    assert native.observation_space == plain.observation_space
    assert same(native.reset(seed=2), plain.reset(seed=2))
    results = play(native, 140)
    assert same(results, play(plain, 140))
    assert results[-1][0] in native.observation_space


@pytest.mark.parametrize("name", LEVELS)
def test_the_scripted_solution_reaches_the_goal_under_shuffled_actions(name):
    env = begun(name, shuffle_actions=True, scramble=True)
    actions = env.solution()
    *_, (_, reward, terminated, truncated, _) = map(env.step, actions)
    assert terminated and not truncated and reward > 0.1
    assert env.metadata["actions"][PICK_UP] == "action_4"


def test_a_cut_palette_disables_its_actions_and_the_scripts_that_need_them():
    env = begun(palette="no_carry")
    env.reset(options={"scene": HALL})
    assert env.step(PICK_UP)[4]["holding"] == 0
    assert env.solution() is None


def test_faults_leave_some_episodes_without_a_solution():
    envs = gymnasium.make_vec("iga/Lab-L0-v0", 200, faults=True)
    envs.reset(seed=0)
    assert 20 < envs.solution().count(None) < 100


def test_the_mimic_room_says_which_action_it_takes_for_the_agent():
    env, twin = begun("iga/Lab-Mimic-v0"), begun("iga/Lab-Mimic-v0")
    for _ in range(64):
        action = env.watched()
        observation = twin.step(WAIT)[0]
        assert same(env.step(action)[0], observation)
        assert action > 3 or observation["direction"] == action
    assert env.watched() is None


def senses_of(observation):
    """The whole info, counted off the full view."""
    image, under = observation["image"][..., 0], observation["under"][..., 0]
    layers = np.stack([observation["image"], observation["under"]])
    goal = np.argwhere((image == 8) | (under == 8))[0]
    return {
        "holding": observation["hand"][0] != 1,
        "open_doors": ((layers[..., 0] == 4) & (layers[..., 2] == 0)).sum(),
        "lava": (image == 9).sum(),
        "unseen": (image == 0).sum(),
        "goal_distance": abs(np.argwhere(image == 10)[0] - goal).sum(),
    }


def test_the_info_says_nothing_that_the_observation_does_not():
    env = begun("iga/Lab-L2-v0")
    for seed in range(40):
        results = [env.reset(seed=seed), *map(env.step, env.solution())]
        for observation, *_, info in results:
            assert set(observation) == {"image", "under", "hand", "direction", "mission"}
            assert observation["mission"] == "get to the green goal square"
            assert info == senses_of(observation)
    assert env.metadata["measures"] == []


@pytest.mark.parametrize("view", VIEWS)
def test_lives_that_look_alike_cannot_be_told_apart_until_an_object_acts(view):
    env, twin = begun(view=view), begun(view=view)
    env.reset(options={"scene": HALL})
    # The twin has another seed and episode number, and its key's marker is a pebble's.
    state = json.loads(env.get_state())
    life = state["worlds"][0][1]
    life["seed"], life["number"] = 99, 42
    key, _, pebble = (it["marker"] for it in life["episode"]["scene"]["objects"])
    traits = life["episode"]["deal"]["traits"]
    traits[key], traits[pebble] = traits[pebble], traits[key]
    twin.set_state(json.dumps(state))
    for action in [WAIT, PICK_UP, EAST, EAST]:
        assert same(env.step(action), twin.step(action))
    assert not same(env.step(EAST)[0], twin.step(EAST)[0])


def test_no_marker_belongs_to_a_kind_across_lives():
    envs = gymnasium.make_vec(L1, 1800, mission=False)
    envs.reset(seed=0)
    for kind in ("key", "lantern", "pebble"):
        markers = [marker for truth in envs.truth() for marker in truth[kind]["markers"]]
        _, counts = np.unique(markers, axis=0, return_counts=True)
        assert len(counts) == 18 and counts.min() > 150 and counts.max() < 250


@pytest.mark.parametrize("make", KINDS)
def test_a_state_restores_here_or_in_a_new_environment(make):
    env, other = (make("iga/Lab-L4-v0", faults=True).unwrapped for _ in range(2))
    env.reset(seed=3)
    observation = play(env, 150)[-1][0]
    state, future = env.get_state(), play(env, 150)
    for each in (env, other):
        assert same(each.set_state(state), observation)
        assert same(play(each, 150), future)


@pytest.mark.parametrize("make", KINDS)
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_identically_without_its_file_of_objects(make, clone, tmp_path):
    path = tmp_path / "objects.toml"
    torch = '[[kind]]\nname = "torch"\nlevel = 1\ntraits = ["carry", "light", "press"]\n'
    path.write_text(f"{OBJECTS.read_text()}\n{torch}")
    env = make(L1, objects=path, life=4, shuffle_actions=True)
    path.unlink()
    env.reset(seed=3)
    play(env, 100)
    twin = clone(env)
    assert "torch" in str(twin.unwrapped.truth())
    assert same(play(env, 150), play(twin, 150))
    assert same(env.reset(seed=8), twin.reset(seed=8))


def test_a_state_that_does_not_fit_is_refused_and_changes_nothing():
    env = begun()
    state = env.get_state()
    batch = gymnasium.make_vec(L1, 2)
    batch.reset()
    for wrong, message in [
        (begun("iga/Lab-L2-v0").get_state(), "another choice of level"),
        (begun(faults=True).get_state(), "another choice of faults"),
        (batch.get_state(), "of 2 worlds"),
        ('{"format": 2}', "has format 2"),
        (state[:-9], "not a saved state"),
    ]:
        with pytest.raises(ValueError, match=message):
            env.set_state(wrong)
    assert env.get_state() == state


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "L9"}, 'no level "L9"; choose from'),
        ({"view": "top"}, "`view`.*full.*ego7.*rgb"),
        ({"pool": 4}, "`pool` does not apply"),
        ({"fault": True}, "`fault`"),
        ({"objects": "missing.toml"}, "missing.toml"),
        ({"render_mode": "svg"}, "no render mode 'svg'"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        iga.envs.LabEnv(**options)


def test_misuse_is_refused_with_the_way_out():
    env = iga.envs.LabEnv()
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.get_state()
    env.reset()
    for action in (-1, 9, 1.0, "east", [1]):
        with pytest.raises(ValueError, match="there is no action"):
            env.step(action)
    with pytest.raises(ValueError, match="its level is 8 squares a side"):
        env.reset(options={"scene": "### #># ###"})
    with pytest.raises(ValueError, match="no option 'seen'"):
        env.reset(options={"seen": HALL})
    list(map(env.step, env.solution()))
    with pytest.raises(ValueError, match="call reset"):
        env.step(WAIT)


def test_the_lab_renders_as_a_picture_and_as_text():
    assert begun(render_mode="rgb_array").render().shape == (9 * 32, 8 * 32, 3)
    text = begun(render_mode="ansi").render()
    assert len(text.splitlines()) == 8 and " G " in text and "\x1b[" in text
    envs = gymnasium.make_vec(L1, 2, render_mode="ansi")
    envs.reset(seed=0)
    assert envs.render()[0] == text != envs.render()[1]


@pytest.mark.parametrize("make", KINDS)
def test_denser_demonstrations_show_more_experiments_and_failures_too(make):
    def counts(density):
        env = make(L1)
        env.reset(seed=0)
        teacher = LabDemonstrator(env, density, seed=1)
        for _ in range(1024):
            _, _, terminated, truncated, _ = env.step(teacher.act())
            if isinstance(env, gymnasium.Env) and (terminated or truncated):
                env.reset()
        return teacher.counts

    none, some, dense = map(counts, (0, 0.3, 1))
    assert none["segments"] >= 60 and none["successes"] == none["failures"] == 0
    assert 0 < some["successes"] < dense["successes"] < dense["failures"]
    assert counts(0.3) == some
    with pytest.raises(ValueError, match="choose from 0 to 1"):
        LabDemonstrator(make(L1), 2)


@pytest.mark.filterwarnings("error")
def test_wants_know_the_goal_from_being_caught():
    wants, hall = "keep holding above 1 worst 0", ["#" * 12] * 12

    def pay(row):
        env = iga.wrap(gymnasium.make("iga/Lab-L4-v0"), wants)
        env.reset(seed=0, options={"scene": " ".join([hall[0], row, *hall[2:]])})
        env.step(PICK_UP)
        _, reward, terminated, *_ = env.step(EAST)
        assert terminated and env.audit().assumed_deaths == 0
        return reward

    assert pay("#k<G########") == 0
    assert pay("#k<..E#G####") < 0


@pytest.mark.parametrize("make", KINDS)
def test_wants_read_the_labs_senses_and_observations(make):
    env = iga.wrap(make(L1), "reach holding\ngrow obs.hand[0] once", observe=True)
    env.reset(seed=0)
    results = [result for result in play(env, 400) if len(result) == 5]
    assert sum(np.sum(result[1]) for result in results) > 2
    assert "agenda" in results[0][0] and env.audit().ok


@pytest.mark.parametrize("view", VIEWS)
def test_stable_baselines_trains_on_every_view(view):
    from stable_baselines3 import PPO

    env = gymnasium.make(L1, view=view, mission=False, life=0)
    model = PPO("MultiInputPolicy", env, n_steps=80, batch_size=80, n_epochs=1, seed=0)
    assert model.learn(80).num_timesteps == 80


def test_the_script_pushes_when_it_cannot_carry():
    env = gymnasium.make("iga/Lab-L1-v0", palette="no_carry")
    scene = "######## #>k_...# #......# #......# #......# #=###### #G.....# ########"
    env.reset(seed=0, options={"scene": scene})
    assert sum(env.step(action)[1] for action in env.unwrapped.solution()) > 0


def test_an_environment_that_holds_one_life_refuses_the_state_of_another():
    ours, theirs = (gymnasium.make("iga/Lab-L1-v0", life=life).unwrapped for life in (4, 3))
    ours.reset(seed=0)
    theirs.reset(seed=0)
    with pytest.raises(ValueError, match=r"life 3.*life=4"):
        ours.set_state(theirs.get_state())


def test_a_batch_refuses_a_reset_option_that_it_would_ignore():
    with pytest.raises(ValueError, match="no reset option 'scene'"):
        gymnasium.make_vec("iga/Lab-L1-v0", 2).reset(options={"scene": "#"})
