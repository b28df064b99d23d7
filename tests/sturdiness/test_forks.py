"""A forked child can do whatever its parent has done, though it has none of its threads."""

import subprocess
import sys

import pytest

PARENT = """
import multiprocessing, signal, gymnasium, numpy as np, iga

def bands():
    env = gymnasium.make("iga/ChargeSensors-v0", random_start=True, life_cap=100)
    walk = iga.senses.record(env, lambda _, info: {"x": info["x"]}, steps=1_000)
    return str(iga.senses.fit_bands(*walk, routes=[["x"], []], sizes=[2, 1], steps=10))

def flinch():
    lake, hole = gymnasium.make("FrozenLake-v1"), lambda obs, info: obs in (5, 7, 11, 12)
    small = dict(steps=200, held_out=200, updates=4, hidden=[512, 512])
    try:
        return str(iga.flinch.fit(lake, "never hole", channels={"hole": hole}, **small))
    except iga.flinch.NotArmedError as refusal:
        return str(refusal)

def training():
    return iga.train("depot", "grow boxes", steps=1, lives=4).summary["after"]

def imagining():
    return iga.imagination.Setup("grid").train(steps=1).play().pay.tolist()

def batch():
    envs = gymnasium.make_vec("iga/Crafter-v0", 64, pool=4, threads=2)
    envs.reset(seed=0)
    return envs.step(np.zeros(64, int))[0].tolist()

def everything():
    signal.alarm(120)
    return [work() for work in (bands, flinch, training, imagining, batch)]

own = everything()
"""
CHILDREN = """
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(everything).get(100) == own

from stable_baselines3.common.vec_env import SubprocVecEnv

class Busy(gymnasium.Wrapper):
    def reset(self, **options):
        assert bands() == own[0]
        return super().reset(**options)

def make():
    signal.alarm(120)
    return iga.wrap(Busy(gymnasium.make("iga/Depot-v0")), "keep battery above 0.99")

for envs in gymnasium.vector.AsyncVectorEnv([make], context="fork"), SubprocVecEnv([make], "fork"):
    envs.reset()
    assert envs.step(np.array([0]))[1][0] < 0
    envs.close()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only there")
def test_workers_forked_after_threaded_work_give_the_same_answers(tmp_path, monkeypatch):
    monkeypatch.setenv("RAYON_NUM_THREADS", "2")
    script = [sys.executable, "-c", PARENT + CHILDREN]
    done = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
