"""Time and peak memory of every command and of its Python equivalent, from 1,000 rows to 1,000,000 and on a wide book.

    python benchmarks/commands.py DATA_FOLDER [--only sizes|parquet]

A command is timed as a whole process. Its Python equivalent is timed inside a process, once it has run on a few rows,
so imports are left out. The rows are the large input's. The wide book has 500 columns, ten with 10,000 levels.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = {"1,000 rows": 1_000, "100,000 rows": 100_000, "1,000,000 rows": 1_000_000}
WIDE = "20,000 × 500"
ROLES = {"target": "default_payment_next_month", "bad": "1", "id": "ID", "protected": "SEX", "approval_rate": 0.7}
FLAGS = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in ROLES.items())
# Each command, and the Python call that does the same. {0} is the book and {1} its build.
JOBS = {
    "build": (f"build {{0}} {FLAGS} --out {{1}}", f"build('{{0}}', **{ROLES}).save('python')"),
    "init": ("init {0} --out {1}/new.toml", "init_settings('{0}')"),
    "score": ("score {1}/card.json {0} --out scored.csv", "score('{1}/card.json', '{0}')"),
    "explain": (
        "explain {1}/card.json {0} --row 7",
        "explain(scorecard.load('{1}/card.json'), scorecard.read('{0}', '{1}/card.json').iloc[6])",
    ),
    "audit": (
        "audit {1}/card.json {0} --protected SEX --out audit",
        "audit_model('{1}/card.json', '{0}', protected='SEX').save('audit')",
    ),
    "monitor": ("monitor {1}/card.json {0} --out monitor", "monitor_model('{1}/card.json', '{0}').save('monitor')"),
    "compare": ("compare {1}/card.json {1}/tree.json {0}", "compare_models('{1}/card.json', '{1}/tree.json', '{0}')"),
    "refit": ("refit {1}/card.json {0} --out refit", "refit_model('{1}/card.json', '{0}').save('refit')"),
    "export": ("export {1}/card.json --to sql", "export_model('{1}/card.json', 'sql')"),
}


def write_books(folder: Path) -> None:
    """Run in a process of its own, since a child's peak memory starts from its parent's."""
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import suite
    from pyarrow import parquet

    large, random = suite.large_input(folder), np.random.default_rng(0)
    for rows in SIZES.values():
        large[:rows].to_csv(f"{rows}.csv", index=False)
    base = large[:20_000]
    noise = {f"measure_{n}": random.lognormal(size=len(base)).round(2) for n in range(400)}
    for n in range(500 - 400 - base.shape[1]):
        noise[f"kind_{n}"] = np.char.add("k", random.integers(10_000 if n < 10 else 8, size=len(base)).astype(str))
    pd.concat([base, pd.DataFrame(noise)], axis=1).to_csv("wide.csv", index=False)
    with parquet.ParquetWriter("ten.parquet", pa.Table.from_pandas(large).schema) as writer:
        for part in range(10):
            writer.write_table(pa.Table.from_pandas(large.assign(ID=large["ID"] + part * len(large))), 100_000)


def measure(*arguments: str) -> tuple[float, float, str]:
    """Seconds, peak GB and standard output of one Python process."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen([sys.executable, *arguments], stdout=printed, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        printed.seek(0), errors.seek(0)
        if status:
            sys.exit(f"{arguments} failed:\n{errors.read()}")
        return seconds, usage.ru_maxrss / 1e6, printed.read()


def command(line: str) -> tuple[float, float]:
    return measure("-m", "scorecard", *shlex.split(line))[:2]


def inside(first: str, timed: str) -> float:
    clock = f"{first}\nimport time\nstart = time.perf_counter()\n{timed}\nprint(time.perf_counter() - start)"
    return float(measure("-c", clock)[2].split()[-1])


def fill(text: str, book: object) -> str:
    return text.replace("{0}", f"{book}.csv").replace("{1}", f"built-{book}")


def sizes() -> None:
    books = SIZES | {WIDE: "wide"}
    print(f"| Seconds: command (Python), peak GB | {' | '.join(books)} |\n|---|{'--:|' * len(books)}")
    for name, (line, call) in JOBS.items():
        cells = []
        for book in books.values():
            seconds, memory = command(fill(line, book))
            python = inside(f"import scorecard\nscorecard.{fill(call, 1000)}", f"scorecard.{fill(call, book)}")
            cells.append(f"{seconds:.1f} ({python:.2f}), {memory:.2f}")
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


def ten_million() -> None:
    command(fill(JOBS["build"][0], 100_000) + " --baselines none")
    print("| Ten million rows of Parquet | Seconds | Peak GB |\n|---|--:|--:|")
    for name, out in (("score", "scored.parquet"), ("monitor", "monitor")):
        seconds, memory = command(f"{name} built-100000/card.json ten.parquet --out {out}")
        print(f"| `{name}` | {seconds:.1f} | {memory:.2f} |", flush=True)


def main() -> None:
    tables = {"sizes": sizes, "parquet": ten_million}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--only", choices=tables)
    parser.add_argument("--write-books", action="store_true", help="write the books into the current folder and stop")
    arguments, script = parser.parse_args(), str(Path(__file__).resolve())
    if arguments.write_books:
        write_books(arguments.folder)
        return
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        measure(script, str(arguments.folder), "--write-books")
        for name in [arguments.only] if arguments.only else tables:
            tables[name]()
            print()


if __name__ == "__main__":
    main()
