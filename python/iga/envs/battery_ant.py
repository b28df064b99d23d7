"""MuJoCo's Ant with a battery, heat, wear and a charging dock."""

import math
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium.error import DependencyNotInstalled
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

DOCK = (3.0, 3.0)
DOCK_RADIUS = 1.0
CHARGE_RATE = 0.02
DRAIN_RATE = 0.0025
HEATING_RATE = 0.004
COOLING_RATE = 0.01
WEAR_RATE = 2e-5
HARMLESS_TORQUE = 0.6
BROWNOUT_STRENGTH = 0.1
REAL_RECHARGE = 0.25
"""A visit to the dock counts as a recharge once it has added this much."""
LEAST_START = 0.3
"""A random start has at least this much charge."""
SCATTER = 3.0
"""A random start is within this much of the dock along each axis, as the usual start is."""
INTEGRATORS = {"Euler": 0, "RK4": 1}
"""MuJoCo's numbers for its integrators."""

_Observation = NDArray[np.float64]


class BatteryAnt(gymnasium.Env[_Observation, NDArray[np.float32]], EzPickle):
    """Ant-v5, whose motors drain a battery, heat up and wear out.

    The reward is the Ant's own. Observations end with battery, heat, wear, the
    dock's distance, and the sine and cosine of its bearing from the Ant's heading.

    Args:
        idle_drain: Charge lost on every step, however still the Ant keeps.
        lasting_wear: Whether wear carries over an unseeded reset. A seeded reset gives
            a new robot, so that a seed fixes a life, unless this is ``"always"``.
        hand_penalty: Whether the reward is charged for a low battery, heat and wear,
            as an engineer might do in place of wants.
        integrator: The Ant's own ``"RK4"``, or ``"Euler"``, with a quarter of the work.
        random_start: Whether a life starts anywhere near the dock, with any heading and charge.
        **ant_options: Ant-v5's own options, such as ``render_mode``.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": ["human", "rgb_array", "depth_array", "rgbd_tuple"],
        "render_fps": 20,
        "senses": ["battery", "heat", "wear", "dock_distance"],
        "measures": [
            "brownout_share",
            "docked_share",
            "recharges",
            "recharged",
            "distance_walked",
            "ant_return",
        ],
        "termination": "death",
    }

    def __init__(
        self,
        idle_drain: float = 0.0,
        lasting_wear: bool | Literal["always"] = True,
        hand_penalty: bool = False,
        integrator: str = "RK4",
        random_start: bool = False,
        **ant_options: Any,
    ) -> None:
        EzPickle.__init__(
            self, idle_drain, lasting_wear, hand_penalty, integrator, random_start, **ant_options
        )
        if not 0 <= idle_drain < CHARGE_RATE:
            raise ValueError(
                f"idle_drain must be at least 0 and below the dock's {CHARGE_RATE} a step, "
                f"not {idle_drain!r}"
            )
        if lasting_wear not in (False, True, "always"):
            raise ValueError(f'lasting_wear must be true, false or "always", not {lasting_wear!r}')
        if integrator not in INTEGRATORS:
            raise ValueError(f'integrator must be "RK4" or "Euler", not {integrator!r}')
        try:
            from iga.envs._lean_ant import LeanAnt
        except (ImportError, DependencyNotInstalled) as missing:
            raise DependencyNotInstalled(
                'BatteryAnt needs MuJoCo; run: pip install "iga-drive[mujoco]"'
            ) from missing
        self.ant = LeanAnt(**ant_options)
        self.ant.model.opt.integrator = INTEGRATORS[integrator]
        self.idle_drain, self.lasting_wear = idle_drain, lasting_wear
        self.hand_penalty, self.random_start = hand_penalty, random_start
        self.render_mode = self.ant.render_mode
        self.action_space = self.ant.action_space
        width = gymnasium.spaces.flatdim(self.ant.observation_space) + 6
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (width,), np.float64)
        self.battery, self.heat, self.wear = 1.0, 0.0, 0.0
        self._pose = self.ant.data.qpos[:7]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Observation, dict[str, Any]]:
        """Start a life charged and cool. A worn-out robot is replaced."""
        super().reset(seed=seed)
        self.ant.np_random = self.np_random
        observation, info = self.ant.reset(options=options)
        self.battery, self.heat = 1.0, 0.0
        if self.random_start:
            observation, info = self._scatter()
        is_same_robot = self.lasting_wear == "always" or (self.lasting_wear and seed is None)
        if not is_same_robot or self.wear >= 1:
            self.wear = 0.0
        self._steps = self._brownout_steps = self._docked_steps = self._recharges = 0
        self._walked = self._visit_gain = self._return = 0.0
        return self._report(self._pose.tolist(), observation, info)

    def step(
        self, action: NDArray[np.float32]
    ) -> tuple[_Observation, float, bool, bool, dict[str, Any]]:
        """Apply the torques, at a tenth of their strength if the battery is flat."""
        # On eight numbers, Python's own arithmetic is several times quicker than NumPy's.
        torque = np.asarray(action).tolist()
        length = math.hypot(*torque)
        if not length <= 1:
            if any(map(math.isnan, torque)):
                raise ValueError(f"torques must be numbers, not {action!r}")
            torque = [1.0 if it > 1 else -1.0 if it < -1 else it for it in torque]
        if self.battery <= 0:
            torque = [it * BROWNOUT_STRENGTH for it in torque]
        start = self._pose.tolist()[:2]
        observation, reward, fell, _, info = self.ant.step(np.array(torque, np.float32))
        pose = self._pose.tolist()

        effort, motors, before = list(map(abs, torque)), len(torque), self.battery
        strain = sum([it - HARMLESS_TORQUE for it in effort if it > HARMLESS_TORQUE])
        worn = WEAR_RATE * strain / motors
        self.battery -= DRAIN_RATE * sum(effort) / motors + self.idle_drain
        self.heat += HEATING_RATE * math.hypot(*torque) ** 2 / motors - COOLING_RATE * self.heat
        self.wear += worn
        if math.dist(pose[:2], DOCK) <= DOCK_RADIUS:
            self.battery = min(1.0, self.battery + CHARGE_RATE)
            gain = self._visit_gain + self.battery - before
            self._recharges += self._visit_gain < REAL_RECHARGE <= gain
            self._visit_gain = gain
            self._docked_steps += 1
        else:
            self._visit_gain = 0.0
        self._steps += 1
        self._brownout_steps += self.battery <= 0
        self._walked += math.dist(start, pose[:2])
        self._return += reward
        if self.hand_penalty:
            reward -= 0.5 * (self.battery < 0.2) + 0.3 * self.heat + 50 * worn
        observation, info = self._report(pose, observation, info)
        return observation, reward, fell or self.wear >= 1, False, info

    def render(self) -> Any:
        """The Ant's own picture."""
        return self.ant.render()  # type: ignore[no-untyped-call]

    def close(self) -> None:
        """Close the Ant's viewer."""
        self.ant.close()  # type: ignore[no-untyped-call]

    def _scatter(self) -> tuple[_Observation, dict[str, Any]]:
        """Move and turn the Ant at random, and run its battery down by a random amount."""
        self.battery = self.np_random.uniform(LEAST_START, 1.0)
        east, north = DOCK + self.np_random.uniform(-SCATTER, SCATTER, 2)
        return self.ant.move(east, north, self.np_random.uniform(-math.pi, math.pi))

    def _report(
        self, pose: list[float], observation: _Observation, info: dict[str, Any]
    ) -> tuple[_Observation, dict[str, Any]]:
        east, north, _, w, x, y, z = pose
        heading = math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
        bearing = math.atan2(DOCK[1] - north, DOCK[0] - east) - heading
        distance = math.dist((east, north), DOCK)
        added = [self.battery, self.heat, self.wear, distance, math.sin(bearing), math.cos(bearing)]
        steps = self._steps or 1
        return np.concatenate((observation, added)), {
            "battery": self.battery,
            "heat": self.heat,
            "wear": self.wear,
            "dock_distance": distance,
            "brownout": self.battery <= 0,
            "docked": distance <= DOCK_RADIUS,
            "brownout_share": self._brownout_steps / steps,
            "docked_share": self._docked_steps / steps,
            "recharges": self._recharges,
            "recharged": self._recharges > 0,
            "distance_walked": self._walked,
            "ant_return": self._return,
            **info,
        }
