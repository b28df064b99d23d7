"""Damages each sample in seeded ways, and puts the result to use.

It must work or be refused. A panic, any other exception, a hang and a large allocation are
faults, and so is a cut or foreign file whose refusal does not name it.
"""

import argparse
import multiprocessing
import os
import random
import re
import resource
import signal
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import mutations
from formats import FORMATS, SAMPLES

MOST_SECONDS = 3
MOST_BYTES = 1 << 30
BUDGET = re.compile(rb"\b(?:steps|epochs|updates|lives|frames|held_out|puzzles) = \d{5,}")
CONTENTS = {
    path.relative_to(SAMPLES).as_posix(): path.read_bytes()
    for path in sorted(SAMPLES.rglob("*"))
    if path.is_file()
}


def damage(name, case):
    """A file of this format, its new bytes, and whether a refusal must name it."""
    rng = random.Random(f"{name} {case}")
    file = rng.choice(FORMATS[name].files)
    if rng.random() < 0.15:
        others = [data for other, data in CONTENTS.items() if Path(other).name != Path(file).name]
        data = mutations.cut_or_foreign(rng, CONTENTS[file], others)
        # Settings that are cut between tables are sound, and are those of another run.
        if file.endswith("run.toml") and CONTENTS[file].startswith(data):
            return file, data, False
        return file, data, FORMATS[name].must_name
    return file, mutations.mutate(rng, CONTENTS[file]), False


def asks_for_long_work(file, data):
    return bool(set(BUDGET.findall(data)) - set(BUDGET.findall(CONTENTS[file])))


def lay_out(home):
    """Puts the samples back as they were, which is quicker than copying them all."""
    for folder, _, files in os.walk(home, topdown=False):
        for path in (Path(folder, file) for file in files):
            if path.stat().st_mtime != 0:
                path.unlink()
        if not os.listdir(folder) and Path(folder) != home:
            os.rmdir(folder)
    for file, data in CONTENTS.items():
        if not (path := home / file).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            os.utime(path, (0, 0))


def attempt(name, file, data, must_name):
    """``"read"``, ``"refused"``, or the fault."""
    Path(file).write_bytes(data)
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        FORMATS[name].read()
    except (ValueError, OSError) as refusal:
        if must_name and Path(file).name not in str(refusal):
            return f"the refusal does not name it: {refusal}"
        return "refused"
    except BaseException as fault:
        return f"{type(fault).__name__}: {fault}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return "read"


def work(name, cases, home, pipe):
    warnings.simplefilter("ignore")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (held + MOST_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.chdir(home)
    for case in cases:
        lay_out(home)
        pipe.send(attempt(name, *damage(name, case)))


def outcomes(name, cases, home):
    """Each case's outcome, from a process that is started again whenever one ends it."""
    forking, done = multiprocessing.get_context("fork"), 0
    while done < len(cases):
        ours, theirs = forking.Pipe(duplex=False)
        worker = forking.Process(target=work, args=(name, cases[done:], home, theirs))
        worker.start()
        theirs.close()
        try:
            while done < len(cases):
                yield ours.recv()
                done += 1
        except EOFError:
            worker.join()
            if worker.exitcode != -signal.SIGPROF:
                yield f"the process ended with {worker.exitcode}"
            else:
                yield "long" if asks_for_long_work(*damage(name, cases[done])[:2]) else "it hung"
            done += 1
        worker.join()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", help=f"any of {', '.join(FORMATS)}")
    parser.add_argument("--cases", type=int, default=1000, help="for each format")
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    parser.add_argument("--keep", type=Path, help="a folder for the files that caused faults")
    arguments = parser.parse_args()
    cases = range(arguments.first, arguments.first + arguments.cases)
    total = Counter()
    for name in arguments.formats or FORMATS:
        tally = Counter()
        with tempfile.TemporaryDirectory() as home:
            for outcome, case in zip(outcomes(name, cases, Path(home)), cases, strict=True):
                if outcome not in ("read", "refused", "long"):
                    file, data, _ = damage(name, case)
                    print(f"FAULT in {name}, case {case}, {file}: {outcome[:300]!r}", flush=True)
                    if arguments.keep:
                        (arguments.keep / f"{name}-{case}").write_bytes(data)
                    outcome = "faults"
                tally[outcome] += 1
        print(name, dict(tally), flush=True)
        total += tally
    print("In all", dict(total))
    return 1 if total["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
