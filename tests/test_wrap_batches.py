"""Every batched API pays what single environments would, against the real libraries."""

import copy
from functools import partial

import envpool
import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv
from scripted import FourValued, Scripted
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecEnv,
    VecMonitor,
    VecNormalize,
)

import iga

KEEP = "keep x above 1 worst 0"
POLE = "keep obs[2] between -0.05 and 0.05\ngrow obs[0] by 0.1"
MODES = {"next": AutoresetMode.NEXT_STEP, "same": AutoresetMode.SAME_STEP}
MODES["disabled"] = AutoresetMode.DISABLED
BATCHES = {
    **{f"sync-{name}": partial(SyncVectorEnv, autoreset_mode=it) for name, it in MODES.items()},
    **{f"async-{name}": partial(AsyncVectorEnv, autoreset_mode=it) for name, it in MODES.items()},
    "dummy": DummyVecEnv,
    "subproc": partial(SubprocVecEnv, start_method="fork"),
}
IN_PROCESS = ["single", "sync-next", "sync-same", "sync-disabled", "dummy"]


class Player:
    """Steps two copies of a script on any API, and shows the first with fillers left out."""

    def __init__(self, api, make, wants, **options):
        self.api, self.episodes, self.last_observations = api, [], []
        inner = make() if api == "single" else BATCHES[api]([make, make])
        self.env = iga.wrap(inner, wants, **options)
        assert isinstance(
            self.env, next(it for it in (VecEnv, VectorEnv, gymnasium.Env) if isinstance(inner, it))
        )
        self.env.reset()

    def play(self, steps):
        return [self.step() for _ in range(steps)]

    def step(self):
        if self.api == "single":
            last, reward, terminated, truncated, info = self.env.step(0)
            if terminated or truncated:
                self.note(info["drive_episode"], last)
                self.env.reset()
            return reward
        if isinstance(self.env, VecEnv):
            _, rewards, dones, infos = self.env.step(np.zeros(2, int))
            if dones[0]:
                self.note(infos[0]["drive_episode"], infos[0]["terminal_observation"])
            return rewards[0]
        obs, rewards, terminated, truncated, info = self.env.step(np.zeros(2, int))
        if terminated[0] or truncated[0]:
            assert info["_drive_episode"][0]
            self.note(first_row(info["drive_episode"]), info.get("final_obs", obs)[0])
            if self.api.endswith("next"):
                assert list(self.env.step(np.zeros(2, int))[1]) == [0, 0]
            elif self.api.endswith("disabled"):
                self.env.reset(options={"reset_mask": terminated | truncated})
        return rewards[0]

    def note(self, episode, last):
        self.episodes.append(episode)
        self.last_observations.append(last)


def first_row(tree):
    return {key: first_row(it) if isinstance(it, dict) else it[0] for key, it in tree.items()}


@pytest.fixture
def player():
    players = []

    def start(api, lives, wants=KEEP, script=None, **options):
        players.append(Player(api, partial(Scripted, *lives, **script or {}), wants, **options))
        return players[-1]

    yield start
    for each in players:
        each.env.close()


@pytest.mark.parametrize("api", ["single", *BATCHES])
def test_every_api_pays_each_life_from_its_own_reset(player, api):
    # An ending at 1 before a reset at 0, one at 0.5 before 1, and one at 0.5 before 0.25.
    game = player(api, [[0, 0.5, 1], [0, 0.5], [1, 0.5], [0.25, 0.5]])
    assert game.play(5) == [0.5, 0.5, 0.5, -0.5, 0.25]
    assert [it["drive_return"] for it in game.episodes] == [1, 0.5, -0.5, 0.25]
    audit = game.env.audit()
    assert (audit.ok, audit.steps) == (True, 5 if api == "single" else 10)


@pytest.mark.parametrize("api", IN_PROCESS)
@pytest.mark.parametrize(
    ("sense", "channels"),
    [
        ("obs[0]", None),
        ("y", {"y": lambda obs, info: obs[0]}),
        ("y", {"y": lambda obs, info: info["x"]}),
    ],
)
def test_observations_and_channels_are_read_from_the_right_life(player, api, sense, channels):
    game = player(api, [[0, 0.5], [0.25, 1]], f"keep {sense} above 1 worst 0", channels=channels)
    assert game.play(3) == [0.5, 0.75, 0.5]


@pytest.mark.parametrize("api", IN_PROCESS)
@pytest.mark.parametrize("channels", [None, {"x": lambda obs, info: info.get("x", 0)}])
def test_an_empty_reset_info_is_no_reading(player, api, channels):
    assert player(api, [[{}, 50, 51]], "grow x", channels=channels).play(4) == [0, 1, 0, 1]


@pytest.mark.parametrize("api", IN_PROCESS)
def test_each_life_logs_its_own_returns_and_wants(player, api):
    game = player(api, [[0, 1, 0.5, 1]], script={"reward": 1.0}, task_reward=1)
    assert sum(game.play(6)) == 8
    expected = {
        "task_return": 3,
        "drive_return": 1,
        "return": 4,
        "steps": 3,
        "pay": {"keep x": 1},
        "in_range": {"keep x": pytest.approx(2 / 3)},
    }
    assert game.episodes == [expected] * 2


@pytest.mark.parametrize("api", IN_PROCESS)
@pytest.mark.parametrize("weight", [0.5, 2, 3])
def test_weights_scale_the_pay(player, api, weight):
    assert player(api, [[0, 1]], f"{KEEP} weight {weight}").play(1) == [weight]


@pytest.mark.parametrize("api", IN_PROCESS)
@pytest.mark.parametrize("path", [[0, 1], [0, 0.5, 0.25, 0], [0, 1, 0, 1, 0.75]])
def test_shaping_has_one_discounted_sum_on_every_terminated_path(player, api, path):
    game = player(api, [path], script={"ending": "terminated"}, shaping_gamma=0.9, task_reward=1)
    paid = game.play(len(path) - 1)
    assert sum(0.9**step * pay for step, pay in enumerate(paid)) == pytest.approx(1)
    assert game.env.audit().ok


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("api", IN_PROCESS)
@pytest.mark.parametrize("success", [None, lambda obs, info: obs[0] == info["x"] == 1])
def test_success_is_judged_on_the_last_values(player, api, success):
    lives = [[0, {"x": 1.0, "is_success": True}], [0.5, 0.75]]
    game = player(api, lives, script={"ending": "terminated"}, success=success)
    assert game.step() == 1
    if success is None:
        with pytest.warns(UserWarning, match="success="):
            died = game.step()
    else:
        died = game.step()
    assert died == pytest.approx(-0.6, abs=1e-5)


@pytest.mark.parametrize("api", IN_PROCESS)
def test_a_last_observation_shows_its_own_lifes_agenda(player, api):
    game = player(api, [[0, 0.75], [1, 1]], observe=True)
    game.play(1)
    assert list(game.last_observations[0]) == [0.75, 1, 0.25]


@pytest.mark.parametrize("api", IN_PROCESS)
def test_imagination_can_veto_on_every_api(player, api):
    life = [{"x": float(n), "heat": 0.0} for n in range(3)]
    game = player(api, [life], "grow x\nnever heat above 5", imagine=lambda *_: {"heat": 9})
    assert "vetoed" in game.env.agenda
    assert game.play(2) == [0, 0]


@pytest.mark.parametrize("api", ["async-next", "async-same", "async-disabled", "subproc"])
def test_workers_share_one_calibration_and_edits_and_audits_reach_all(player, api):
    game = player(api, [[0, 0.25, 0.75]], None, frontier=["x"])
    assert game.env.wants == "grow x by 0.25\n"
    state = game.env.state_dict()
    game.env.edit("grow x by 0.125")
    assert game.env.agendas == ["raise x to 0.125 (now 0)"] * 2
    assert game.play(2) == [2, 4]
    assert (game.env.audit().total_pay, game.env.audit().ok) == (12, True)
    assert str(game.env.trace[-1]).startswith("environment 1, life ")
    game.env.drop("x")
    assert game.play(1) == [0]
    game.env.load_state_dict(state)
    assert game.env.wants == "grow x by 0.25\n"


def test_wrappers_inside_workers_can_be_edited_and_audited():
    workers = BATCHES["subproc"]([lambda: iga.wrap(Scripted([0, 1, 2]), "grow x")] * 2)
    workers.reset()
    workers.env_method("edit", "grow x weight 3")
    assert list(workers.step(np.zeros(2, int))[1]) == [3, 3]
    assert [audit.ok for audit in workers.env_method("audit")] == [True, True]
    workers.close()


def test_the_old_api_pays_from_an_observation_at_reset():
    env = iga.wrap(FourValued([0, 0.5, 1]), "keep obs[0] above 1 worst 0")
    env.reset()
    assert [env.step(0)[1], env.step(0)[1]] == [0.5, 0.5]


def pair(first, second, api="sync-next"):
    return BATCHES[api]([partial(Scripted, *first), partial(Scripted, *second)])


@pytest.mark.parametrize("api", ["sync-disabled", "async-disabled", "sync-next"])
def test_a_reset_mask_leaves_the_others_untouched(api):
    env = iga.wrap(pair([[0, 0.5, 1]], [[0, 0.25, 1]], api), KEEP)
    env.reset()
    env.step([0, 0])
    env.reset(options={"reset_mask": np.array([True, False])})
    assert list(env.step([0, 0])[1]) == [0.5, 0.75]
    env.close()


@pytest.mark.parametrize("api", ["sync-next", "sync-same", "dummy"])
def test_a_key_masked_out_in_mid_life_is_an_error_for_the_whole_step(api):
    def bag(*levels):
        return [[{"bag": {"y": 0.0} if it is None else {"x": it}} for it in levels]]

    env = iga.wrap(pair(bag(0.0, 0.5, 0.75, 1.0), bag(0.0, 0.5, None, 1.0), api), KEEP)
    env.reset()
    env.step([0, 0])
    before = env.state_dict()
    with pytest.raises(iga.ReadingError, match=r"`bag.x` is missing at step 2 of environment 1"):
        env.step([0, 0])
    assert env.state_dict() == before


def test_a_masked_reset_is_no_reading_rather_than_zero():
    env = iga.wrap(pair([[{}, 50, 51]], [[0, 1, 2]]), "grow x")
    env.reset()
    assert [list(env.step([0, 0])[1]) for _ in range(2)] == [[0, 1], [1, 1]]


@pytest.mark.parametrize("api", ["sync-next", "sync-same", "dummy"])
def test_nothing_is_paid_across_an_ending_that_an_error_hid(api):
    env = iga.wrap(pair([[0, 0], [50, 50, 50]], [[0, np.nan, 0, 0]], api), "grow x")
    env.reset()
    with pytest.raises(iga.ReadingError, match="environment 1"):
        env.step([0, 0])
    assert [env.step([0, 0])[1][0] for _ in range(2)] == [0, 0]


def test_an_integer_in_the_first_environment_does_not_round_the_others():
    env = iga.wrap(pair([[{"x": 0}, {"x": 0}, {"x": True}]], [[0, 0.25, 0.75]]), KEEP)
    env.reset()
    assert list(env.step([0, 0])[1]) == [0, 0.25]
    assert list(copy.deepcopy(env).step([0, 0])[1]) == [1, 0.5]


def test_lists_and_arrays_in_vector_infos_are_read():
    life = [{"pos": np.array([0.0, n]), "pair": (0, 2 * n), "on": np.bool_(n)} for n in (0, 1)]
    env = iga.wrap(pair([life], [life]), "grow pos[1]\ngrow pair[1]\ngrow on")
    env.reset()
    assert list(env.step([0, 0])[1]) == [4, 4]


def test_vector_infos_convert_to_lists():
    env = iga.wrap(pair([[0, 1]], [[0, 0.5, 1]]), KEEP)
    env = gymnasium.wrappers.vector.DictInfoToList(env)
    env.reset()
    ended, going = env.step([0, 0])[4]
    assert ended["drive_episode"]["pay"] == {"keep x": 1}
    assert going == {"x": 0.5, "drive_reward": 0.5, "task_reward": 0}


@pytest.mark.parametrize(
    ("stack", "monitored"),
    [
        (lambda env, wrap: DummyVecEnv([lambda: wrap(Monitor(env))]), 3),
        (lambda env, wrap: DummyVecEnv([lambda: Monitor(wrap(env))]), 4),
        (lambda env, wrap: wrap(VecMonitor(DummyVecEnv([lambda: env]))), 3),
        (lambda env, wrap: VecMonitor(wrap(DummyVecEnv([lambda: env]))), 4),
    ],
)
def test_returns_are_logged_on_either_side_of_monitor(stack, monitored):
    env = stack(
        Scripted([0, 0.5, 0.5, 1], reward=1.0), lambda it: iga.wrap(it, KEEP, task_reward=1)
    )
    env.reset()
    *_, (info,) = [env.step(np.zeros(1, int)) for _ in range(3)][-1]
    logged = [info["drive_episode"][key] for key in ("task_return", "drive_return", "return")]
    assert (logged, info["episode"]["r"]) == ([3, 1, 4], monitored)


def test_the_drive_sits_inside_vec_normalize():
    def inner():
        return DummyVecEnv([partial(Scripted, [0, 0.5, 1])])

    with pytest.raises(ValueError, match=r"VecNormalize\(iga.wrap"):
        iga.wrap(VecNormalize(inner()), KEEP)
    env = VecNormalize(iga.wrap(inner(), "keep obs[0] above 1 worst 0"))
    env.reset()
    assert env.step(np.zeros(1, int))[3][0]["drive_reward"] == 0.5
    assert env.audit().ok


def test_the_callback_writes_each_want_to_tensorboard(tmp_path):
    from stable_baselines3 import A2C
    from stable_baselines3.common.logger import configure
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    from iga.sb3 import DriveCallback

    # The console refuses two names that are alike for their first 36 characters.
    long = "a_sense_with_a_very_long_name_indeed"
    life = [{"x": x, f"{long}1": 0, f"{long}2": 0} for x in (0.0, 1.0, 0.5, 1.0)]
    inner = DummyVecEnv([partial(Scripted, life, reward=1.0)])
    model = A2C("MlpPolicy", iga.wrap(inner, f"{KEEP}\ngrow {long}*", task_reward=1), device="cpu")
    model.set_logger(configure(str(tmp_path), ["stdout", "tensorboard"]))
    model.learn(10, callback=DriveCallback(), log_interval=1)
    model.logger.close()
    board = EventAccumulator(str(tmp_path)).Reload()
    for tag, value in {
        "drive/task_return": 3,
        "drive/drive_return": 1,
        "drive/return": 4,
        "drive_pay/keep x": 1,
        f"drive_pay/grow {long}2": 0,
        "drive_in_range/keep x": 2 / 3,
    }.items():
        assert board.Scalars(tag)[-1].value == pytest.approx(value)


@pytest.mark.parametrize("batch_size", [6, 2])
def test_envpool_rows_are_paid_to_their_own_environments(batch_size):
    pool = envpool.make_gymnasium(
        "CartPole-v1", num_envs=6, batch_size=batch_size, num_threads=2, max_episode_steps=20
    )
    env = iga.wrap(pool, POLE, success=False, observe=True)
    assert (isinstance(env, VectorEnv), len(env), env.observation_space.shape) == (True, 6, (8,))
    logs, dice = [[] for _ in range(6)], np.random.default_rng(0)
    env.async_reset()
    for _ in range(200):
        obs, rewards, terminated, truncated, info = env.recv()
        for row, identity in enumerate(info["env_id"]):
            logs[identity].append((obs[row], rewards[row], terminated[row], truncated[row]))
        env.send(dice.integers(2, size=batch_size), info["env_id"])
    for log in filter(None, logs):
        obs, rewards, terminated, truncated = map(np.array, zip(*log, strict=True))
        alone = iga.score(
            POLE, {"obs": obs}, terminated=terminated, truncated=truncated, success=False
        )
        np.testing.assert_array_equal(rewards, alone.rewards)
    audit = env.audit()
    assert audit.ok
    assert 0 < audit.deaths < audit.lives - audit.open_lives


def test_envpool_steps_resets_some_and_calibrates():
    pool = envpool.make_gymnasium("CartPole-v1", num_envs=3, num_threads=1)
    env = iga.wrap(pool, frontier=["obs[0]"])
    assert env.wants.startswith("grow obs[0] by 0.")
    env.reset()
    assert sum(env.step(np.ones(3, int))[1] for _ in range(5)).min() > 0
    before = env.agendas
    assert list(env.reset(np.array([1]))[1]["env_id"]) == [1]
    assert [was == now for was, now in zip(before, env.agendas, strict=True)] == [True, False, True]
    with pytest.raises(TypeError, match="make_gymnasium"):
        iga.wrap(envpool.make_dm("CartPole-v1"), POLE)


@pytest.mark.filterwarnings("error")
def test_our_batches_pay_the_same_in_this_process_and_in_others():
    wants = "keep drink above 9 worst 0\ngrow gained(inventory.*) once"
    paid = []
    for mode in ("vector_entry_point", "async"):
        env = iga.wrap(gymnasium.make_vec("iga/Crafter-v0", 2, mode), wants, observe=True)
        env.reset(seed=3)
        dice = np.random.default_rng(0)
        paid.append([env.step(dice.integers(17, size=2))[1] for _ in range(300)])
        assert env.audit().ok
        assert env.audit().deaths > 0
        env.close()
    np.testing.assert_array_equal(*paid)


@pytest.mark.parametrize("api", IN_PROCESS)
@pytest.mark.parametrize("steps", [0, 1, 2])
def test_an_edit_reads_its_new_sense_at_once(player, api, steps):
    lives = [[{"x": 0.0, "y": y} for y in life] for life in ([0, 1, 2], [10, 11, 12])]
    game = player(api, lives, "grow x")
    game.play(steps)
    game.env.edit("grow y")
    assert game.step() == 1
    assert game.env.audit().ok


def test_an_edit_after_a_partial_reset_reads_every_environment():
    life = [{"x": 0.0, "y": y} for y in (0, 1, 3, 9)]
    env = iga.wrap(BATCHES["sync-disabled"]([partial(Scripted, life)] * 3), "grow x")
    env.reset()
    env.step(np.zeros(3, int))
    for lane in 0, 1:
        env.reset(options={"reset_mask": np.arange(3) == lane})
    env.edit("grow y")
    assert list(env.step(np.zeros(3, int))[1]) == [1, 1, 2]


@pytest.mark.parametrize("api", IN_PROCESS)
@pytest.mark.parametrize("pattern", ["bag.*", "bag.*o*", "b*"])
def test_a_key_that_comes_too_late_for_its_star_is_refused(player, api, pattern):
    life = [
        {"bag": {"wood": 0}},
        {"bag": {"wood": 1, "note": "text"}, "other": 1},
        {"bag": {"wood": 1, "coal": 1}},
        {"bag": {"wood": 1}},
    ]
    game = player(api, [life], f"grow {pattern}")
    assert game.step() == 1
    with pytest.raises(iga.ReadingError, match=r"`bag\.coal` has appeared.*metadata"):
        game.step()


def test_a_star_is_watched_in_copies_and_until_it_is_dropped():
    life = [{"x": 0, "bag": {"wood": 0}}, {"x": 1, "bag": {"wood": 0, "coal": 1}}]
    env = iga.wrap(Scripted(life), "grow x")
    env.reset()
    env.edit("grow bag.*")
    with pytest.raises(iga.ReadingError, match="coal"):
        copy.deepcopy(env).step(0)
    env.drop("bag.*")
    assert env.step(0)[1] == 1


def test_a_star_means_the_senses_that_are_declared():
    inner = Scripted([{"bag": {"wood": 0}}, {"bag": {"wood": 1, "coal": 1}}])
    inner.metadata = {"senses": ["bag.wood"]}
    env = iga.wrap(inner, "grow bag.*")
    env.reset()
    assert env.step(0)[1] == 1


@pytest.mark.parametrize("api", ["sync-next", "async-next", "dummy"])
def test_normalising_inside_a_batch_is_noticed(api):
    inner = BATCHES[api]([lambda: gymnasium.wrappers.NormalizeObservation(Scripted([0, 1]))])
    with pytest.raises(ValueError, match="normalise after"):
        iga.wrap(inner, "grow obs[0]")
    iga.wrap(inner, "grow x").close()


def test_the_drive_sits_inside_dict_info_to_list():
    listed = gymnasium.wrappers.vector.DictInfoToList
    inner = SyncVectorEnv([partial(Scripted, [0, 1])])
    with pytest.raises(TypeError, match=r"DictInfoToList\(iga.wrap"):
        iga.wrap(listed(inner), "grow x")
    env = listed(iga.wrap(inner, "grow x"))
    env.reset()
    assert env.step(np.zeros(1, int))[4][0]["drive_episode"]["drive_return"] == 1
