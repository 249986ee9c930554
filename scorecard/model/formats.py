"""A model as the text of its file, and what each format added to the one before.

A file ends in a checksum of everything else in it. That depends on the content alone: not on spacing, line ends, the
order of keys, or whether a whole number is written 5 or 5.0.
"""

import hashlib
import json
from typing import Any

import msgspec

FORMAT = 2
Plain = dict[str, Any]

# What format 2 added to each part, with the values under which it decides as format 1 did.
_NEW_IN_INPUTS = {"valid": None, "is_count": False, "numbers_seen": True, "confirmed": True}
_NEW_IN_POLICY: Plain = {"terms": (), "with_rejects": False, "reason_codes": {}}
_NEW_IN_LISTS: dict[str, Plain] = {
    "inputs": _NEW_IN_INPUTS,
    "grades": {"bad_rate": None, "share": None, "max_risk": None, "terms": {}},
    "knock_outs": {"action": "decline", "grades": (), "scores": None, "rules": (), "code": None},
    "rulings": {"bad_rate": None},
}


def checksum(plain: Plain) -> str:
    content = json.loads(msgspec.json.encode(plain), parse_int=float)
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def file_text(plain: Plain) -> bytes:
    return _indented(plain | {"checksum": checksum(plain)})


def fingerprint(plain: Plain) -> str:
    """The version that pages print. A model that was first saved in format 1 keeps that file's until it is changed."""
    text = _indented(_as_format_1(plain)) if plain["first_format"] == 1 else file_text(plain)
    return hashlib.sha256(text).hexdigest()[:10]


def from_format_1(plain: Plain) -> Plain:
    return plain | {"format": 2, "first_format": 1}


def _as_format_1(plain: Plain) -> Plain:
    """The migration undone. A new key stays only if it has since been given a value that matters."""

    def without(part: Plain, new: Plain) -> Plain:
        return {name: value for name, value in part.items() if (name, value) not in new.items()}

    def older(part: Plain) -> Plain:
        lists = {name: new for name, new in _NEW_IN_LISTS.items() if name in part}
        return part | {name: [without(item, new) for item in part[name]] for name, new in lists.items()}

    parts = {plain["kind"]: older(plain[plain["kind"]]), "policy": without(older(plain["policy"]), _NEW_IN_POLICY)}
    return without(older(plain) | parts | {"format": 1}, {"first_format": 1})


def _indented(plain: Plain) -> bytes:
    return msgspec.json.format(msgspec.json.encode(plain), indent=1) + b"\n"
