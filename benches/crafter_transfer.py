"""Train on our Crafter, then play the same policy in the real ``crafter`` package.

Both show the same symbolic view. Run ``python benches/crafter_transfer.py [RUN]``; with no
finished run to use, it trains one for 5M steps.
"""

import sys
import tempfile
from pathlib import Path

import gymnasium
import numpy as np

import iga

LIVES = 100
WANTS = Path(__file__).parent.parent / "wants" / "crafter.wants"


def achievements(policy: iga.Policy, name: str) -> list[int]:
    env = policy.wrap(gymnasium.make(name))
    counts = []
    for life in range(LIVES):
        observation, info = env.reset(seed=life)
        over = False
        while not over:
            observation, _, terminated, truncated, info = env.step(policy.act(observation))
            over = terminated or truncated
        counts.append(sum(count > 0 for count in info["achievements"].values()))
    return counts


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = (
            sys.argv[1]
            if sys.argv[1:]
            else iga.train("crafter", WANTS, steps=5_000_000, out=folder)
        )
        policy = iga.Policy.load(run)
    means = []
    for name in ["iga/Crafter-v0", "iga/PackageCrafter-v0"]:
        counts = achievements(policy, name)
        means.append(np.mean(counts))
        error = np.std(counts, ddof=1) / np.sqrt(LIVES)
        print(f"{name:<24} {means[-1]:.2f} ± {error:.2f} achievements over {LIVES} lives")
    print(f"kept in the package: {means[1] / means[0]:.0%}")


if __name__ == "__main__":
    main()
