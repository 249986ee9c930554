"""A file or frame to a sheet of cells under one header."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from scorecard.errors import InputError
from scorecard.files import PathName
from scorecard.settings.settings import Settings


@dataclass(frozen=True)
class Sheet:
    frame: pd.DataFrame
    sha256: str
    name: str
    notes: tuple[str, ...] = ()


def read(source: PathName | pd.DataFrame, settings: Settings) -> Sheet:
    if isinstance(source, pd.DataFrame):
        digest = hashlib.sha256(pd.util.hash_pandas_object(source, index=False).to_numpy().tobytes())
        return Sheet(source.rename(columns=str).reset_index(drop=True), digest.hexdigest(), "DataFrame")
    path = Path(source)
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.suffix == ".parquet":
        frame = pd.read_parquet(path)
    else:
        frame = pd.read_csv(path, dtype="str", keep_default_na=False)
    return Sheet(frame, hashlib.sha256(path.read_bytes()).hexdigest(), path.name)
