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


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"include_cfrc_ext_in_observation": False, "terminate_when_unhealthy": False},
        {"exclude_current_positions_from_observation": False, "contact_force_range": (-5, 9)},
        {"forward_reward_weight": 2, "ctrl_cost_weight": 0.1, "contact_cost_weight": 0.01},
        {"healthy_reward": 3, "healthy_z_range": (0.5, 0.7), "main_body": 3, "frame_skip": 2},
    ],
)
def test_while_charged_it_is_the_real_ant(options):
    ours, ant = started(**options), gymnasium.make("Ant-v5", **options)
    ant.reset(seed=0)
    for action in np.random.default_rng(0).uniform(-1, 1, (150, 8)).astype(np.float32):
        (seen, *outcome, info), (expected, *ant_outcome, ant_info) = (
            env.step(action) for env in (ours, ant)
        )
        np.testing.assert_array_equal(seen[:-6], expected)
        assert outcome == ant_outcome
        assert {key: info[key] for key in ant_info} == pytest.approx(ant_info)


def test_eulers_integrator_follows_the_ants_own_closely():
    own, euler = started(), started(integrator="Euler")
    # A life begins with the ankles springing back from far past their limits.
    for _ in range(20):
        own.step(STILL)
    for action in np.random.default_rng(0).uniform(-0.2, 0.2, (100, 8)).astype(np.float32):
        # Contacts are chaotic, so each step starts from the same state.
        euler.ant.set_state(own.ant.data.qpos, own.ant.data.qvel)
        expected, seen = own.step(action)[0], euler.step(action)[0]
        assert 0 < np.abs(seen[:13] - expected[:13]).max() < 0.1


def test_torques_are_clipped_and_must_be_eight_numbers():
    np.testing.assert_array_equal(started().step(np.inf * FULL)[0], started().step(FULL)[0])
    for action in (np.nan * FULL, FULL[:3]):
        with pytest.raises(ValueError, match="torques"):
            started().step(action)


def test_the_hand_penalty_is_left_out_of_the_ants_return():
    plain, charged = started(), started(hand_penalty=True)
    plain.battery = charged.battery = 0.1
    reward, (less, *_, info) = plain.step(FULL)[1], charged.step(FULL)[1:]
    assert reward - less == pytest.approx(0.5 + 0.3 * 0.004 + 50 * 8e-6)
    assert info["ant_return"] == reward


def test_random_starts_vary_and_a_seed_fixes_each():
    env = started(random_start=True)
    starts = np.array([env.reset(seed=seed)[0] for seed in [*range(50), 0]])
    np.testing.assert_array_equal(starts[0], starts[-1])
    battery, _, _, distance, sine, _ = starts[:, -6:].T
    assert 0.3 <= battery.min() < 0.4 < 0.9 < battery.max() <= 1
    assert distance.min() < 1 < 3 < distance.max() <= np.hypot(3, 3)
    assert sine.min() < -0.9 < 0.9 < sine.max()
    tilt = np.hypot(starts[:, 2], starts[:, 3])
    assert tilt.max() < 0.2 < 0.9 < np.abs(starts[:, 4]).max()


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
        assert info["recharged"] == recharges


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
    env = started(lasting_wear="always")
    env.step(FULL)
    assert env.reset(seed=0)[1]["wear"] > 0


@pytest.mark.parametrize(
    ("option", "value"), [("idle_drain", 0.5), ("lasting_wear", "often"), ("integrator", "rk2")]
)
def test_a_bad_option_is_refused_by_name(option, value):
    with pytest.raises(ValueError, match=f"{option} .* not {value!r}"):
        started(**{option: value})


def test_without_mujoco_the_error_names_the_extra(monkeypatch):
    users = ("gymnasium.envs.mujoco", "iga.envs._lean_ant")
    for name in [name for name in sys.modules if name.startswith(users)]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "mujoco", None)
    with pytest.raises(gymnasium.error.DependencyNotInstalled, match=r"iga-drive\[mujoco\]"):
        started()
