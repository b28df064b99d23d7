"""Time iga, and print the tables of docs/performance.md. ``scripts/bench`` sets this up."""

import argparse
import importlib
import os
import platform
import secrets
import sys
import tempfile
import time
import traceback
from pathlib import Path

from benches.speed.timing import ROOT, Bench

PARTS = (
    "start",
    "drive",
    "wrapper",
    "worlds",
    "crafter",
    "lab",
    "learner",
    "runs",
    "loops",
    "senses",
    "flinch",
    "probes",
    "scientist",
    "imagination",
    "proposals",
)


def run(part: str, seed: int, smoke: bool) -> None:
    """Print a part's docstring as its heading and method, and then its tables."""
    module = importlib.import_module(f"benches.speed.{part}")
    heading, _, method = (module.__doc__ or "").partition("\n")
    print(f"\n## {heading.rstrip('.')}\n\n{' '.join(method.split())}")
    with tempfile.TemporaryDirectory() as folder:
        module.run(Bench(seed, smoke, Path(folder)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, help="fixes the inputs; by default they are new")
    parser.add_argument("--smoke", action="store_true", help="only see that our own rows run")
    asked = parser.parse_args()
    if unknown := [part for part in asked.parts if part not in PARTS]:
        parser.error(f"there is no part named {unknown[0]!r}; choose from: {', '.join(PARTS)}")
    seed = secrets.randbelow(10**6) if asked.seed is None else asked.seed

    os.environ["JAX_PLATFORMS"] = "cpu"
    os.environ["JAX_NUM_CPU_DEVICES"] = str(os.cpu_count())
    os.environ["JAX_COMPILATION_CACHE_DIR"] = str(ROOT / "target" / "jax")
    # Otherwise every start would time the compiling of Python's source.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # NumPy's rows are timed on one thread, as ours beside them are.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"

    # Importing it registers its environments, which most parts need.
    version = importlib.import_module("iga").__version__
    machine = f"{os.cpu_count()} cores of {platform.machine()}"
    print(f"iga {version} and Python {platform.python_version()} on {machine}, with seed {seed}.")
    failed = []
    for part in asked.parts or PARTS:
        began = time.perf_counter()
        try:
            run(part, seed, asked.smoke)
        except Exception:
            # The other parts' figures are still worth having.
            traceback.print_exc()
            failed.append(part)
        print(f"{part} took {time.perf_counter() - began:.1f} s", file=sys.stderr)
    if failed:
        sys.exit(f"These parts failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
