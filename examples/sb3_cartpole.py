"""Stable-Baselines3's PPO balances CartPole on wants alone, never seeing the task's reward.

The marked lines are all that an existing script needs to gain.
"""

import argparse

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import iga  # added
from iga.sb3 import DriveCallback

WANTS = """
keep obs[2] between -0.05 and 0.05   # the pole's angle
keep obs[0] between -0.5 and 0.5     # the cart's place
keep obs[1] between -0.5 and 0.5     # the cart's speed
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tensorboard", metavar="DIR", help="log each want's pay here")
    args = parser.parse_args()

    env = make_vec_env("CartPole-v1", n_envs=8, seed=args.seed)
    env = iga.wrap(env, WANTS, success=False)  # added
    model = PPO(
        "MlpPolicy",
        env,
        n_steps=128,
        batch_size=256,
        learning_rate=lambda remaining: 2e-3 * remaining,
        seed=args.seed,
        tensorboard_log=args.tensorboard,
        device="cpu",
    )
    model.learn(args.steps, callback=DriveCallback())

    judge = Monitor(gymnasium.make("CartPole-v1"))
    judge.reset(seed=args.seed)
    steps, _ = evaluate_policy(model, judge, n_eval_episodes=10)
    print(f"balanced for {steps:.0f} steps of 500, on average over 10 lives")
    print(env.audit())


if __name__ == "__main__":
    main()
