"""MuJoCo's Ant with a battery, heat, wear and a charging dock."""

import math
from typing import Any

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

_Observation = NDArray[np.float64]


class BatteryAnt(gymnasium.Env[_Observation, NDArray[np.float32]], EzPickle):
    """Ant-v5, whose motors drain a battery, heat up and wear out.

    The reward is the Ant's own. Observations end with battery, heat, wear, the
    dock's distance, and the sine and cosine of its bearing from the Ant's heading.

    Args:
        idle_drain: Charge lost on every step, however still the Ant keeps.
        lasting_wear: Whether wear carries over an unseeded reset. A seeded reset
            always gives a new robot, so that a seed fixes a life.
        **ant_options: Ant-v5's own options, such as ``render_mode``.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": ["human", "rgb_array", "depth_array", "rgbd_tuple"],
        "render_fps": 20,
        "senses": ["battery", "heat", "wear", "dock_distance"],
        "measures": ["brownout_share", "docked_share", "recharges", "distance_walked"],
        "termination": "death",
    }

    def __init__(
        self, idle_drain: float = 0.0, lasting_wear: bool = True, **ant_options: Any
    ) -> None:
        EzPickle.__init__(self, idle_drain, lasting_wear, **ant_options)
        if not 0 <= idle_drain < CHARGE_RATE:
            raise ValueError(
                f"idle_drain must be at least 0 and below the dock's {CHARGE_RATE} a step, "
                f"not {idle_drain!r}"
            )
        try:
            from gymnasium.envs.mujoco.ant_v5 import AntEnv
        except (ImportError, DependencyNotInstalled) as missing:
            raise DependencyNotInstalled(
                'BatteryAnt needs MuJoCo; run: pip install "iga-drive[mujoco]"'
            ) from missing
        self.ant = AntEnv(**ant_options)
        self.idle_drain, self.lasting_wear = idle_drain, lasting_wear
        self.render_mode = self.ant.render_mode
        self.action_space = self.ant.action_space
        width = gymnasium.spaces.flatdim(self.ant.observation_space) + 6
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (width,), np.float64)
        self.battery, self.heat, self.wear = 1.0, 0.0, 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Observation, dict[str, Any]]:
        """Start a life charged and cool. A worn-out robot is replaced."""
        super().reset(seed=seed)
        self.ant.np_random = self.np_random
        observation, info = self.ant.reset(options=options)
        self.battery, self.heat = 1.0, 0.0
        if seed is not None or not self.lasting_wear or self.wear >= 1:
            self.wear = 0.0
        self._steps = self._brownout_steps = self._docked_steps = self._recharges = 0
        self._walked = self._visit_gain = 0.0
        return self._report(observation, info)

    def step(
        self, action: NDArray[np.float32]
    ) -> tuple[_Observation, float, bool, bool, dict[str, Any]]:
        """Apply the torques, at a tenth of their strength if the battery is flat."""
        torque = np.clip(np.asarray(action, np.float64), -1.0, 1.0)
        if not np.isfinite(torque).all():
            raise ValueError(f"torques must be numbers, not {action!r}")
        if self.battery <= 0:
            torque *= BROWNOUT_STRENGTH
        place = self._place()
        applied = torque.astype(np.float32)
        observation, reward, fell, _, info = self.ant.step(applied)  # type: ignore[no-untyped-call]

        effort, before = np.abs(torque), self.battery
        self.battery -= DRAIN_RATE * float(effort.mean()) + self.idle_drain
        self.heat += HEATING_RATE * float((effort**2).mean()) - COOLING_RATE * self.heat
        self.wear += WEAR_RATE * float(np.maximum(effort - HARMLESS_TORQUE, 0).mean())
        if math.dist(self._place(), DOCK) <= DOCK_RADIUS:
            self.battery = min(1.0, self.battery + CHARGE_RATE)
            gain = self._visit_gain + self.battery - before
            self._recharges += self._visit_gain < REAL_RECHARGE <= gain
            self._visit_gain = gain
            self._docked_steps += 1
        else:
            self._visit_gain = 0.0
        self._steps += 1
        self._brownout_steps += self.battery <= 0
        self._walked += math.dist(place, self._place())
        observation, info = self._report(observation, info)
        return observation, float(reward), bool(fell) or self.wear >= 1, False, info

    def render(self) -> Any:
        """The Ant's own picture."""
        return self.ant.render()  # type: ignore[no-untyped-call]

    def close(self) -> None:
        """Close the Ant's viewer."""
        self.ant.close()  # type: ignore[no-untyped-call]

    def _place(self) -> list[float]:
        place: list[float] = self.ant.data.qpos[:2].tolist()
        return place

    def _report(
        self, observation: _Observation, info: dict[str, Any]
    ) -> tuple[_Observation, dict[str, Any]]:
        east, north, _, w, x, y, z = self.ant.data.qpos[:7].tolist()
        heading = math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
        bearing = math.atan2(DOCK[1] - north, DOCK[0] - east) - heading
        distance = math.dist((east, north), DOCK)
        added = [self.battery, self.heat, self.wear, distance, math.sin(bearing), math.cos(bearing)]
        steps = max(self._steps, 1)
        return np.concatenate([observation, added]), {
            **info,
            "battery": self.battery,
            "heat": self.heat,
            "wear": self.wear,
            "dock_distance": distance,
            "brownout": self.battery <= 0,
            "docked": distance <= DOCK_RADIUS,
            "brownout_share": self._brownout_steps / steps,
            "docked_share": self._docked_steps / steps,
            "recharges": self._recharges,
            "distance_walked": self._walked,
        }
