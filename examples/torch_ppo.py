"""A plain PyTorch PPO loop, paid by wants alone. It uses a GPU if there is one.

    python examples/torch_ppo.py
    python examples/torch_ppo.py --task crafter --steps 5000000

CartPole gets a dense network, and Crafter's pixels a small convolutional one.
"""

import argparse
import time
from collections import deque
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

import iga


class Task(NamedTuple):
    env_id: str
    wants: str
    envs: int
    learning_rate: float
    discount: float


CARTPOLE = """
keep obs[2] between -0.05 and 0.05
keep obs[0] between -1 and 1
"""
CRAFTER = """
keep health above 7 worst 0 weight 0.5
keep food above 5 restore to 8 worst 0 weight 0.5
keep drink above 5 restore to 8 worst 0 weight 0.5
keep energy above 3 restore to 8 worst 0 weight 0.5
grow gained(inventory.*) once
grow spent(wood) fading
grow spent(stone) once
grow spent(sapling) once
"""
TASKS = {
    "cartpole": Task("CartPole-v1", CARTPOLE, envs=16, learning_rate=2e-3, discount=0.99),
    "crafter": Task("iga/CrafterPixels-v0", CRAFTER, envs=128, learning_rate=5e-4, discount=0.97),
}
HORIZON, EPOCHS, MINIBATCHES = 64, 4, 4
TRACE_DECAY, CLIP, ENTROPY_WEIGHT = 0.9, 0.2, 0.01

Observation = dict[str, Tensor]


class Agent(nn.Module):
    """A policy and a value, from numbers that hold the agenda or from a picture beside it."""

    def __init__(self, space: Any, actions: int) -> None:
        super().__init__()
        self.eye = None
        if isinstance(space, gymnasium.spaces.Dict):
            height, width, colours = space["observation"].shape
            self.eye = nn.Sequential(
                *(nn.Conv2d(colours, 32, 7, stride=7), nn.ReLU()),  # Crafter's tiles are 7 wide.
                *(nn.Conv2d(32, 32, 3, padding=1), nn.ReLU(), nn.Flatten()),
            )
            inputs, hidden = 32 * (height // 7) * (width // 7) + space["agenda"].shape[0], 256
        else:
            inputs, hidden = space.shape[0], 64
        self.policy, self.value = (
            nn.Sequential(
                *(nn.Linear(inputs, hidden), nn.LayerNorm(hidden), nn.ReLU()),
                *(nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, outputs)),
            )
            for outputs in (actions, 1)
        )

    def forward(self, obs: Observation) -> tuple[Categorical, Tensor]:
        inputs = obs["observation"]
        if self.eye is not None:
            seen = self.eye(inputs.permute(0, 3, 1, 2) / 64 - 1)
            inputs = torch.cat([seen, obs["agenda"]], dim=1)
        policy = Categorical(logits=self.policy(inputs), validate_args=False)
        return policy, self.value(inputs).squeeze(1)


class Step(NamedTuple):
    obs: Observation
    action: Tensor
    log_prob: Tensor
    value: Tensor
    reward: Tensor
    terminated: Tensor
    ended: Tensor
    is_real: Tensor
    """False for the filler step on which a vector resets an environment."""


def advantages(steps: list[Step], next_value: Tensor, discount: float) -> Tensor:
    """Bootstraps at a time limit, from the filler step's value, and never across death."""
    running, found = torch.zeros_like(next_value), []
    for step in reversed(steps):
        surprise = step.reward + discount * next_value * ~step.terminated - step.value
        running = surprise + discount * TRACE_DECAY * running * ~step.ended
        found.append(running)
        next_value = step.value
    return torch.cat(found[::-1])


def update(
    agent: Agent, optimiser: torch.optim.Optimizer, steps: list[Step], gains: Tensor
) -> None:
    obs = {key: torch.cat([step.obs[key] for step in steps]) for key in steps[0].obs}
    actions = torch.cat([step.action for step in steps])
    log_probs = torch.cat([step.log_prob for step in steps])
    targets = gains + torch.cat([step.value for step in steps])
    real = torch.cat([step.is_real for step in steps]).nonzero().squeeze(1)
    gains = (gains - gains[real].mean()) / (gains[real].std() + 1e-8)
    for _ in range(EPOCHS):
        for rows in real[torch.randperm(len(real), device=real.device)].chunk(MINIBATCHES):
            policy, value = agent({key: part[rows] for key, part in obs.items()})
            ratio = (policy.log_prob(actions[rows]) - log_probs[rows]).exp()
            gain = torch.min(ratio * gains[rows], ratio.clamp(1 - CLIP, 1 + CLIP) * gains[rows])
            loss = (value - targets[rows]).square() / 2 - gain - ENTROPY_WEIGHT * policy.entropy()
            optimiser.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
            optimiser.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=TASKS, default="cartpole")
    parser.add_argument("--steps", type=int, default=60_000)
    parser.add_argument("--envs", type=int, help="how many environments step together")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    task, device = TASKS[args.task], "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(args.seed)

    envs = gymnasium.make_vec(task.env_id, args.envs or task.envs)
    envs = iga.wrap(envs, task.wants, observe=True, success=False)

    def tensor(array: Any) -> Tensor:
        return torch.as_tensor(array, device=device)

    def tensors(obs: Any) -> Observation:
        parts = obs if isinstance(obs, dict) else {"observation": obs}
        return {key: tensor(part) for key, part in parts.items()}

    agent = Agent(envs.single_observation_space, int(envs.single_action_space.n)).to(device)
    optimiser = torch.optim.Adam(agent.parameters(), task.learning_rate)
    updates = max(args.steps // (HORIZON * envs.num_envs), 1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.1, updates)
    lives: deque[tuple[float, float]] = deque(maxlen=2 * envs.num_envs)
    obs, ended = tensors(envs.reset(seed=args.seed)[0]), tensor(np.zeros(envs.num_envs, bool))
    start = time.perf_counter()

    for done in range(1, updates + 1):
        steps = []
        with torch.no_grad():
            for _ in range(HORIZON):
                policy, value = agent(obs)
                action = policy.sample()
                shown, reward, terminated, truncated, info = envs.step(action.cpu().numpy())
                is_real, ended = ~ended, tensor(terminated | truncated)
                outcome = tensor(reward).float(), tensor(terminated), ended, is_real
                steps.append(Step(obs, action, policy.log_prob(action), value, *outcome))
                obs = tensors(shown)
                if "drive_episode" in info:
                    episode, rows = info["drive_episode"], info["_drive_episode"]
                    lives.extend(
                        zip(
                            episode["drive_return"][rows], episode["task_return"][rows], strict=True
                        )
                    )
            gains = advantages(steps, agent(obs)[1], task.discount)
        update(agent, optimiser, steps, gains)
        schedule.step()
        if lives and (done % max(updates // 10, 1) == 0 or done == updates):
            paid, earned = np.mean(lives, axis=0)
            taken, seconds = done * HORIZON * envs.num_envs, time.perf_counter() - start
            print(
                f"{taken:>10,} steps on {device}, {seconds:4.0f} s: "
                f"drive return {paid:6.2f}, unseen task return {earned:6.2f}"
            )
    print(envs.audit())


if __name__ == "__main__":
    main()
