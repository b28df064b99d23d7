"""A small PyTorch model of the next observation, scored by the Lab's probes.

    python examples/lab_world_model.py
    python examples/lab_world_model.py --level L0 --steps 4096

It watches a demonstrator, and learns what each square shows next from the 5x5 squares around it.
It cannot see a plate from a far bridge, and the probes show that.
"""

import argparse
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

import iga.lab

BODY = 10
CODES = 11 * 6 * 2
WINDOW = 5
# The window, then what is beneath its middle, the hand, the direction and the action.
SLOTS = WINDOW * WINDOW + 4


def encode(triples: Any) -> Any:
    return triples.astype(np.int64) @ [12, 2, 0] + triples[..., 2] // 2


def decode(codes: Any) -> Any:
    return np.stack([codes // 12, codes // 2 % 6, codes % 2 * 2], -1).astype(np.uint8)


def layers(observation: dict[str, Any]) -> Any:
    """Four codes for each square: its top item, the one beneath, the hand and the direction."""
    parts = [encode(observation[name]) for name in ("image", "under", "hand")]
    return np.stack(np.broadcast_arrays(*parts, observation["direction"]), -1)


def inputs(now: Any, action: int) -> tuple[Any, Tensor]:
    """A mask of the squares whose window holds the body, and each one's tokens."""
    padded = np.pad(now[..., 0], WINDOW // 2)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (WINDOW, WINDOW))
    windows = windows.reshape(*now.shape[:2], -1)
    near = (windows // 12 == BODY).any(-1)
    tokens = np.column_stack([windows[near], now[near][:, 1:], np.full(near.sum(), action)])
    return near, torch.from_numpy(tokens + np.arange(SLOTS) * CODES)


class WorldModel:
    def __init__(self) -> None:
        embedding = nn.EmbeddingBag(SLOTS * CODES, 128, mode="sum")
        nn.init.normal_(embedding.weight, std=0.02)
        self.net = nn.Sequential(
            embedding,
            nn.ReLU(),
            nn.Linear(128, 128),
            nn.ReLU(),
            nn.Linear(128, 4 * CODES),
            nn.Unflatten(1, (4, CODES)),
        )
        self.optimiser = torch.optim.Adam(self.net.parameters(), 3e-3, fused=True)
        self.fresh: list[Tensor] = []
        self.rows = torch.zeros(0, SLOTS + 4, dtype=torch.int16)
        self.losses = torch.zeros(0)

    def act(self, observation: dict[str, Any], task: str) -> int:
        return int(torch.randint(9, ()))

    def observe(self, step: iga.lab.Transition) -> None:
        now = layers(step.before)
        near, tokens = inputs(now, step.action)
        targets = layers(step.after)[near]
        # The hand and the direction are predicted at the body's square only.
        targets[now[near][:, 0] // 12 != BODY, 2:] = -1
        self.fresh.append(torch.column_stack([tokens, torch.from_numpy(targets)]).short())

    def end_episode(self, ending: str) -> None:
        fresh, self.fresh = torch.cat(self.fresh), []
        with torch.no_grad():
            self.losses = torch.cat([self.losses, self.loss(fresh)])
        self.rows = torch.cat([self.rows, fresh])
        # Almost nothing changes in a step, so replay favours the squares that surprised it.
        for batch in torch.multinomial(self.losses + 0.01, 8 * 256, True).view(8, -1):
            loss = self.loss(self.rows[batch])
            self.losses[batch] = loss.detach()
            self.optimiser.zero_grad()
            loss.mean().backward()
            self.optimiser.step()

    def loss(self, rows: Tensor) -> Tensor:
        logits = self.net(rows[:, :SLOTS].long()).flatten(0, 1)
        targets = rows[:, SLOTS:].long().flatten()
        each = functional.cross_entropy(logits, targets, ignore_index=-1, reduction="none")
        return each.view(-1, 4).sum(1)

    @torch.no_grad()
    def next_observation(self, history: iga.lab.History, action: int) -> dict[str, Any]:
        now = layers(history.observations[-1])
        near, tokens = inputs(now, action)
        after = now.copy()
        after[near] = self.net(tokens).numpy().argmax(-1)
        _, _, hand, direction = after.reshape(-1, 4)[np.argmax(now[..., 0] // 12 == BODY)]
        image, under = decode(after[..., 0]), decode(after[..., 1])
        return {"image": image, "under": under, "hand": decode(hand), "direction": direction}

    def predict(self, history: iga.lab.History, plan: list[int], question: Any) -> float:
        return iga.lab.roll_out(self.next_observation, history, plan, question)

    def predict_each(self, probes: list[iga.lab.Probe]) -> list[float]:
        """Predicting changes nothing here, so one copy can answer every probe."""
        return [self.predict(*probe) for probe in probes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--level", default="L1", choices=["L0", "L1", "L2"])
    parser.add_argument("--steps", type=int, default=16384)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--picture", default="lab_world_model.svg")
    given = parser.parse_args()
    torch.manual_seed(given.seed)
    torch.set_num_threads(1)
    every = max(given.steps // 4, 1)
    report = iga.lab.score(
        WorldModel(), given.level, given.seed, steps=given.steps, watch=1.0, every=every, puzzles=0
    )
    print(report)
    report.save(given.picture)


if __name__ == "__main__":
    main()
