"""This checkout beside an earlier release, side by side in one run.

    python benchmarks/release.py DATA_FOLDER RELEASE_CHECKOUT [--only builds|large]

Make the checkout with `git worktree add`, and install its dependencies too. Each command is timed as a whole process,
the two releases taking turns, and the better of two runs counts. The large build is run once.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from commands import FLAGS, measure

HERE = Path(__file__).resolve().parent


def both(line: str, checkouts: list[Path], runs: int = 2) -> list[tuple[float, float]]:
    """Seconds and peak GB in each checkout. {out} is a folder that belongs to the checkout."""
    timings: list[list[tuple[float, float]]] = [[] for _ in checkouts]
    for _ in range(runs):
        for place, checkout in enumerate(checkouts):
            os.environ["PYTHONPATH"] = str(checkout)
            timings[place].append(measure("-m", "scorecard", *shlex.split(line.format(out=f"out-{place}")))[:2])
    return [min(each) for each in timings]


def row(job: str, old: tuple[float, float], new: tuple[float, float]) -> None:
    cells = [f"{seconds:.1f} s, {memory:.2f} GB" for seconds, memory in (old, new)]
    print(f"| {job} | {' | '.join(cells)} | {old[0] / new[0]:.1f}x |", flush=True)


def builds(folder: Path, checkouts: list[Path]) -> None:
    described = json.loads((folder / "datasets.json").read_text())
    described["german"] |= {"protected": "sex", "ignore": "personal_status_sex"}  # so that the audit is timed too
    for name in ("credit_score_164", "german", "hmeq"):
        flags = [
            f"--{key} {shlex.quote(value)}"
            for key, given in described[name].items()
            if key != "suite"
            for value in ([",".join(given)] if key == "order" else given if isinstance(given, list) else [given])
        ]
        for more in ("", " --baselines none"):
            line = f"build {shlex.quote(str(folder / name))}.csv {' '.join(flags)}{more} --out {{out}}"
            row(f"`build{more}`, {name}", *both(line, checkouts))


def large(folder: Path, checkouts: list[Path]) -> None:
    write = "import sys, pathlib, suite; suite.large_input(pathlib.Path(sys.argv[1])).to_csv('large.csv', index=False)"
    subprocess.run(
        [sys.executable, "-c", write, folder],
        env=os.environ | {"PYTHONPATH": f"{HERE}{os.pathsep}{HERE.parent}"},
        check=True,
    )
    row("`build`, the large input", *both(f"build large.csv {FLAGS} --out {{out}}", checkouts, runs=1))
    row("`score`, a million-row CSV", *both("score {out}/card.json large.csv --out {out}/scored.csv", checkouts))


def main() -> None:
    tables = {"builds": builds, "large": large}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("folder", "release"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    parser.add_argument("--only", choices=tables)
    arguments = parser.parse_args()
    print("| Job | That release | This checkout | Faster by |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in [arguments.only] if arguments.only else tables:
            tables[name](arguments.folder, [arguments.release, HERE.parent])


if __name__ == "__main__":
    main()
