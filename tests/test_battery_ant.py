"""BatteryAnt, against the real Ant."""

import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_for_sb3

import iga  # noqa: F401

STILL, FULL = np.zeros(8, np.float32), np.ones(8, np.float32)


def started(**options):
    env = gymnasium.make("iga/BatteryAnt-v0", **options).unwrapped
    env.reset(seed=0)
    return env


def place(env, east, north, heading=0.0):
    position = env.ant.init_qpos.copy()
    position[:2], position[3:7] = (east, north), (np.cos(heading / 2), 0, 0, np.sin(heading / 2))
    env.ant.set_state(position, env.ant.init_qvel)


@pytest.mark.filterwarnings("ignore:.*infinity")
def test_it_passes_both_checkers():
    check_env(started(), skip_render_check=True)
    check_for_sb3(started())


def test_while_charged_it_is_the_real_ant():
    ours, ant = started(), gymnasium.make("Ant-v5")
    ant.reset(seed=0)
    for action in np.random.default_rng(0).uniform(-1, 1, (10, 8)).astype(np.float32):
        (seen, reward, *_), (expected, ant_reward, *_) = ours.step(action), ant.step(action)
        np.testing.assert_array_equal(seen[:-6], expected)
        assert reward == ant_reward


def test_reset_gives_every_sense_and_measure():
    env = started()
    _, info = env.reset(seed=1)
    assert {*env.metadata["senses"], *env.metadata["measures"], "docked", "brownout"} <= set(info)


def test_effort_drains_heats_and_wears():
    info = started(idle_drain=0.001).step(FULL)[4]
    assert [info["battery"], info["heat"], info["wear"]] == pytest.approx([0.9965, 0.004, 8e-6])


def test_a_flat_battery_leaves_a_tenth_of_the_torque():
    env = started()
    env.battery = 0.0
    info = env.step(FULL)[4]
    assert env.ant.data.ctrl == pytest.approx(0.1 * FULL)
    assert (info["brownout"], info["brownout_share"]) == (True, 1)


def test_a_stay_on_the_dock_is_one_recharge_and_a_top_up_is_none():
    for battery, recharges in [(0.2, 1), (0.9, 0)]:
        env = started()
        env.battery = battery
        place(env, 3, 3)
        info = [env.step(STILL)[4] for _ in range(45)][-1]
        assert (info["battery"], info["docked"], info["recharges"]) == (1, True, recharges)


def test_the_bearing_is_measured_from_the_heading():
    env = started()
    for heading, sine_and_cosine in [(0, [1, 0]), (np.pi / 2, [0, 1])]:
        place(env, 3, 0, heading)
        assert env.step(STILL)[0][-3:] == pytest.approx([3, *sine_and_cosine], abs=0.01)


def test_wear_lasts_until_a_seeded_reset_or_the_robot_wears_out():
    env = started()
    env.step(FULL)
    assert env.reset()[1]["wear"] > 0
    assert env.reset(seed=0)[1]["wear"] == 0
    env.wear = 1 - 1e-6
    assert env.step(FULL)[2]
    assert env.reset()[1]["wear"] == 0
    env = started(lasting_wear=False)
    env.step(FULL)
    assert env.reset()[1]["wear"] == 0


def test_a_drain_that_the_dock_cannot_meet_is_refused():
    with pytest.raises(ValueError, match=r"idle_drain .* not 0\.5"):
        started(idle_drain=0.5)


def test_without_mujoco_the_error_names_the_extra(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("gymnasium.envs.mujoco")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "mujoco", None)
    with pytest.raises(gymnasium.error.DependencyNotInstalled, match=r"iga-drive\[mujoco\]"):
        started()
