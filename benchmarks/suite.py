"""The public data sets that the benchmarks share, read from a folder that holds them and `datasets.json`."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class DataSet:
    name: str
    features: pd.DataFrame
    bad: np.ndarray
    special: list[float]


def entries(folder: Path) -> dict[str, dict]:
    """For each set, the keywords of `scorecard.build`, and `suite` if it belongs to the suite."""
    return json.loads((folder / "datasets.json").read_text())


def read(folder: Path, name: str) -> pd.DataFrame:
    return pd.read_csv(folder / f"{name}.csv", keep_default_na=False, na_values=[""], low_memory=False)


def data_set(folder: Path, name: str, frame: pd.DataFrame | None = None) -> DataSet:
    entry = entries(folder)[name]
    frame = read(folder, name) if frame is None else frame
    others = [entry[role] for role in ("target", "id", "date", "protected") if role in entry] + entry.get("ignore", [])
    bad = (frame[entry["target"]].astype(str) == entry["bad"]).to_numpy(int)
    return DataSet(name, frame.drop(columns=others), bad, entry.get("special", []))


def suite(folder: Path) -> list[DataSet]:
    return [data_set(folder, name) for name, entry in entries(folder).items() if entry.get("suite")]


def large_input(folder: Path, rows: int = 1_000_000) -> pd.DataFrame:
    """`taiwan` resampled, with each amount moved by up to 5% and a new id for each row."""
    random = np.random.default_rng(0)
    frame = read(folder, "taiwan")
    frame = frame.take(random.integers(len(frame), size=rows)).reset_index(drop=True)
    for name in frame.filter(like="AMT"):
        frame[name] = (frame[name] * random.uniform(0.95, 1.05, rows)).round().astype("int64")
    return frame.assign(ID=np.arange(1, rows + 1))
