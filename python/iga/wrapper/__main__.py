"""A demonstration: a simulated sorting robot, with two wants and three ways to behave."""

from collections.abc import Callable
from typing import Any

from iga.wrapper import wrap

WANTS = """\
keep battery above 0.3 restore to 0.8
grow boxes"""
SHIFT = 300
SORT, UNSORT, CHARGE, SPIN = range(4)


class Robot:
    """Sorts boxes on a battery. Its own reward is the usual one: 1 for every box sorted."""

    def reset(self) -> None:
        """Start a shift, fully charged."""
        self.percent, self.boxes, self.clock = 100, 0, 0

    def step(self, action: int) -> tuple[None, float, bool, dict[str, Any]]:
        """Act once, and answer in the four values of the old Gym."""
        self.clock += 1
        self.percent = min(100, self.percent + 10) if action == CHARGE else self.percent - 2
        self.boxes += (action == SORT) - (action == UNSORT)
        is_flat, is_late = self.percent <= 0, self.clock == SHIFT
        info = {
            "battery": self.percent / 100,
            "boxes": self.boxes,
            "TimeLimit.truncated": is_late and not is_flat,
        }
        return None, float(action == SORT), is_flat or is_late, info


def work(robot: Robot, agenda: str) -> int:
    """Do what the agenda says."""
    return CHARGE if "battery" in agenda else SORT


def resort(robot: Robot, agenda: str) -> int:
    """Sort the same box again and again."""
    return CHARGE if "battery" in agenda else UNSORT if robot.boxes else SORT


def recharge(robot: Robot, agenda: str) -> int:
    """Drain the battery in order to refill it."""
    return CHARGE if "battery" in agenda else SPIN


def main() -> None:
    """Run each behaviour for a shift, and print its pay, the trace and the audit."""
    robot = Robot()
    env = wrap(robot, WANTS, success=False)
    print(f"The robot's wants:\n\n{env.wants}")
    print(f"{'A shift spent':<34}{'boxes':>6}{'usual reward':>14}{'drive pay':>11}")
    behaviours: dict[str, Callable[[Robot, str], int]] = {
        "sorting one box over and over": resort,
        "draining and recharging": recharge,
        "following the agenda": work,
    }
    for name, behave in behaviours.items():
        env.reset()
        _, _, done, info = env.step(CHARGE)
        while not done:
            _, _, done, info = env.step(behave(robot, env.agenda))
        usual, pay = (info["drive_episode"][key] for key in ("task_return", "drive_return"))
        print(f"{name:<34}{robot.boxes:>6}{usual:>14g}{pay:>11.4g}")
    print("\nThe end of the trace:", *env.trace[-5:], sep="\n  ")
    print(f"\nThe audit is {env.audit()}")


if __name__ == "__main__":
    main()
