"""Ant-v5 with a quicker step. Gymnasium's spends much of its time in Python."""

import math
from typing import Any

import numpy as np
from gymnasium.envs.mujoco.ant_v5 import AntEnv
from mujoco import mj_rnePostConstraint, mj_step, mju_mulQuat  # type: ignore[import-untyped]
from numpy.typing import NDArray


class LeanAnt(AntEnv):
    """Gives the numbers that Ant-v5 gives, under all its options."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        data = self.data
        # Each of these looks into MuJoCo's own memory, and so stays current.
        self._place = data.body(self._main_body).xpos[:2]
        self._controls, self._forces = data.ctrl, data.cfrc_ext.ravel()
        self._positions, self._velocities = data.qpos, data.qvel
        self._clipped = np.zeros_like(self._forces)
        self._weakest, self._strongest = (
            np.full_like(self._forces, limit) for limit in self._contact_force_range
        )
        self._seen = [data.qpos[2 * self._exclude_current_positions_from_observation :], data.qvel]
        if self._include_cfrc_ext_in_observation:
            self._seen.append(self._clipped[data.cfrc_ext[0].size :])
        self._seconds = self.dt

    def step(  # type: ignore[override]
        self, action: NDArray[np.float32]
    ) -> tuple[NDArray[np.float64], float, bool, bool, dict[str, Any]]:
        """Simulate one step of these torques."""
        if action.shape != self._controls.shape:
            raise ValueError(f"give {self._controls.size} torques, not {action!r}")
        east_before, north_before = self._place.tolist()
        self._controls[:] = action
        mj_step(self.model, self.data, self.frame_skip)
        mj_rnePostConstraint(self.model, self.data)
        east, north = self._place.tolist()
        x_velocity = (east - east_before) / self._seconds

        clipped = self._clipped
        np.minimum(
            np.maximum(self._forces, self._weakest, out=clipped), self._strongest, out=clipped
        )
        positions = self._positions.tolist()
        lowest, highest = self._healthy_z_range
        is_sound = math.isfinite(sum(positions) + sum(self._velocities.tolist()))
        is_healthy = is_sound and lowest <= positions[2] <= highest

        forward = x_velocity * self._forward_reward_weight
        survival = is_healthy * self._healthy_reward
        control = float(self._ctrl_cost_weight * np.add.reduce(action * action))
        contact = self._contact_cost_weight * float(np.add.reduce(clipped * clipped))
        info = {
            "x_position": positions[0],
            "y_position": positions[1],
            "distance_from_origin": math.hypot(positions[0], positions[1]),
            "x_velocity": x_velocity,
            "y_velocity": (north - north_before) / self._seconds,
            "reward_forward": forward,
            "reward_ctrl": -control,
            "reward_contact": -contact,
            "reward_survive": survival,
        }
        if self.render_mode == "human":
            self.render()  # type: ignore[no-untyped-call]
        reward = forward + survival - (control + contact)
        has_fallen = self._terminate_when_unhealthy and not is_healthy
        return np.concatenate(self._seen), reward, has_fallen, False, info

    def move(
        self, east: float, north: float, turn: float
    ) -> tuple[NDArray[np.float64], dict[str, Any]]:
        """Set the Ant down there, turned by so many radians, and give what a reset gives."""
        positions = self._positions.copy()
        positions[:2] = east, north
        about_upright = np.array([math.cos(turn / 2), 0, 0, math.sin(turn / 2)])
        mju_mulQuat(positions[3:7], about_upright, self._positions[3:7])
        self.set_state(positions, self._velocities)  # type: ignore[no-untyped-call]
        return self._get_obs(), self._get_reset_info()  # type: ignore[no-untyped-call]
