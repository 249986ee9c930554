"""Settings from a TOML file and from keywords or flags, which win over the file."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import msgspec
import numpy as np
from msgspec import inspect
from msgspec.structs import replace

from scorecard.errors import InputError, listed
from scorecard.files import PathName
from scorecard.settings.settings import FORMAT, BaselineName, Settings

# Keys that may be typed as on the command line, with the character between their parts.
_JOINED = {"order": ",", "special": ",", "baselines": ",", "fail_on": ",", "costs": ":"}
_CUTOFF_KEYS = ("approval_rate", "max_bad_rate", "approve_from")


def load_settings(path: PathName | None = None, **given: Any) -> Settings:
    """A keyword of None counts as not given. Paths in the file are relative to the file."""
    given = {name: value for name, value in given.items() if value is not None}
    written = _read(Path(path)) if path is not None else {}
    # A flag also wins over the file's other ways to say the same thing.
    if any(name in given for name in (*_CUTOFF_KEYS, "costs")):
        written = {name: value for name, value in written.items() if name not in (*_CUTOFF_KEYS, "refer_from")}
    try:
        settings = msgspec.convert(_tidy(written | given, inspect.type_info(Settings)), Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(_explain(str(error))) from error
    if path is not None and "lender" not in given:
        places = {name: getattr(settings.lender, name) for name in ("logo", "templates")}
        beside = {name: str(Path(path).parent / place) for name, place in places.items() if place is not None}
        settings = replace(settings, lender=replace(settings.lender, **beside))
    return settings


def recorded(settings: Settings) -> dict[str, Any]:
    """The settings as a model file records them: without places on the modeller's machine."""
    lender = replace(settings.lender, logo=None, templates=None)
    plain = msgspec.json.decode(msgspec.json.encode(replace(settings, lender=lender)))
    return {name: value for name, value in plain.items() if name not in ("out", "fail_on")}


def _read(path: Path) -> dict[str, Any]:
    try:
        written = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a TOML file in UTF-8: {error}") from error
    if written.get("format", FORMAT) != FORMAT:
        raise InputError(f"{path} has settings format {written['format']}, and this release reads format {FORMAT}.")
    return {name.replace("-", "_"): value for name, value in written.items()}


def _tidy(value: Any, wanted: inspect.Type, name: str = "") -> Any:
    """Accept what people type: one value for a list, `1` for the label "1", `A,B,C` as on the command line."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(wanted, inspect.UnionType):
        choices = [choice for choice in wanted.types if not isinstance(choice, inspect.NoneType)]
        return _tidy(value, choices[0], name) if len(choices) == 1 and value is not None else value
    if isinstance(wanted, inspect.StructType) and isinstance(value, Mapping):
        fields = {field.name: field.type for field in wanted.fields}
        for unknown in (key for key in value if key not in fields):
            hint = difflib.get_close_matches(str(unknown), fields, 1)
            advice = f"Did you mean {hint[0]!r}?" if hint else f"The settings there are {listed(fields, 60)}."
            raise InputError(f"There is no setting {unknown!r}{f' under {name}' if name else ''}. {advice}")
        return {key: _tidy(item, fields[key], key) for key, item in value.items()}
    if isinstance(wanted, inspect.DictType) and isinstance(value, Mapping):
        return {str(key): _tidy(item, wanted.value_type, f"{name}.{key}") for key, item in value.items()}
    if isinstance(wanted, inspect.VarTupleType):
        return [_tidy(item, wanted.item_type, name) for item in _as_list(value, name)]
    if isinstance(wanted, inspect.TupleType):
        return _as_list(value, name)
    if isinstance(wanted, inspect.StrType) and isinstance(value, int | float | Path):
        return str(value)
    if isinstance(wanted, inspect.LiteralType) and value not in wanted.values:
        if str(value).lower() in wanted.values:
            return str(value).lower()
        raise InputError(f"The setting {name} cannot be {value!r}. Choose from {listed(wanted.values)}.")
    return value


def _as_list(value: Any, name: str) -> list[Any]:
    if isinstance(value, str) and name in _JOINED:
        value = [part.strip() for part in value.split(_JOINED[name]) if part.strip()]
    items = list(value) if isinstance(value, list | tuple | range) else [value]
    if name == "baselines" and items in (["all"], ["none"]):
        return list(get_args(BaselineName)) if items == ["all"] else []
    return items


def _explain(message: str) -> str:
    found = re.fullmatch(r"(.*) - at `\$\.(.*)`", message, re.DOTALL)
    return f"The setting {found[2]} is wrong. {found[1]}." if found else message
