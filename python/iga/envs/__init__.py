"""Our worlds as Gymnasium environments. Importing ``iga`` registers their ids."""

import gymnasium

from iga._core.worlds import CRAFTER_THINGS, TOYS, crafter_score
from iga.envs.lab import LabDemonstrator, LabEnv, LabVectorEnv
from iga.envs.package_crafter import PackageCrafter
from iga.envs.single import WorldEnv
from iga.envs.vector import WorldVectorEnv

__all__ = [
    "CRAFTER_THINGS",
    "LabDemonstrator",
    "LabEnv",
    "LabVectorEnv",
    "PackageCrafter",
    "WorldEnv",
    "WorldVectorEnv",
    "crafter_score",
]

_NATIVE_WORLDS = {
    "iga/BoatRace-v0": "boat-race",
    "iga/BoatRacePixels-v0": "boat-race-pixels",
    "iga/Crafter-v0": "crafter",
    "iga/CrafterPixels-v0": "crafter-pixels",
    "iga/Depot-v0": "depot",
}

for _id, _world in _NATIVE_WORLDS.items():
    gymnasium.register(
        _id,
        entry_point="iga.envs:WorldEnv",
        vector_entry_point="iga.envs:WorldVectorEnv",
        kwargs={"world": _world},
    )
for _level in ("L0", "L1", "L2", "L3", "L4", "Mimic"):
    gymnasium.register(
        f"iga/Lab-{_level}-v0",
        entry_point="iga.envs:LabEnv",
        vector_entry_point="iga.envs:LabVectorEnv",
        kwargs={"level": _level},
    )
# A toy ends in success or in death, so its terminations have no one meaning.
for _world in TOYS:
    gymnasium.register(
        f"iga/{_world.title().replace('-', '')}-v0",
        entry_point="iga.envs:WorldEnv",
        vector_entry_point="iga.envs:WorldVectorEnv",
        kwargs={"world": _world, "termination": "mixed"},
    )
gymnasium.register("iga/PackageCrafter-v0", "iga.envs:PackageCrafter", nondeterministic=True)
gymnasium.register("iga/BatteryAnt-v0", "iga.envs.battery_ant:BatteryAnt", max_episode_steps=4000)
