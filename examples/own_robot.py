"""Give wants to a robot class of your own, with no Gymnasium and no learner.

A scripted controller follows the agenda. Halfway through, a want is edited.
"""

from typing import Any

import iga

WANTS = """
keep battery above 0.3 restore to 0.8
  via dock_distance below 0 worst 10   # the dock counts only while the battery is due
never heat above 70
grow arm.boxes
"""


class Rover:
    """Carries boxes at the far end of a corridor, and charges at the near end."""

    def reset(self) -> int:
        self.place, self.battery, self.celsius, self.boxes = 0, 1.0, 20.0, 0
        return self.place

    def step(self, action: str) -> tuple[int, float, bool, dict[str, Any]]:
        self.place = min(max(self.place + (action == "out") - (action == "back"), 0), 10)
        is_lifting = action == "lift" and self.place == 10
        self.boxes += is_lifting
        self.celsius = max(20.0, self.celsius + (1.0 if is_lifting else -2.0))
        self.battery = min(1.0, self.battery + (0.1 if self.place == 0 else -0.015))
        info = {"battery": self.battery, "arm": {"boxes": self.boxes}}
        return self.place, 0.0, self.battery <= 0, info


def control(place: int, agenda: str) -> str:
    if "battery" in agenda:
        return "back"
    return "lift" if place == 10 else "out"


def main() -> None:
    rover = Rover()
    # `battery` and `arm.boxes` are found in the info. Channels supply the other senses.
    channels = {"dock_distance": lambda obs, info: obs, "heat": lambda obs, info: rover.celsius}
    env = iga.wrap(rover, WANTS, channels=channels, success=False)

    place, total = env.reset(), 0.0
    for step in range(300):
        if step == 150:
            env.edit("keep battery above 0.5 restore to 1")
        place, pay, is_flat, _ = env.step(control(place, env.agenda))
        total += pay
        if is_flat:
            place = env.reset()

    print(f"carried {rover.boxes} boxes and was paid {total:.2f}")
    print("agenda:", env.agenda, sep="\n")
    print("trace:", *env.trace[-3:], sep="\n")
    print(env.audit())


if __name__ == "__main__":
    main()
