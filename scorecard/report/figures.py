"""Results as JSON. A figure that does not exist is null."""

from typing import Any

import msgspec
import numpy as np

from scorecard.words.findings import Finding


def to_json(figures: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(figures, enc_hook=_plain), indent=1) + b"\n"


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Finding):
        return str(value)
    raise NotImplementedError(f"{type(value).__name__} is no plain value")
