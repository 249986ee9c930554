"""Settings from a TOML file and from keywords or flags, which win over the file."""

import difflib
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec import inspect
from msgspec.structs import replace

from scorecard.errors import InputError, listed
from scorecard.files import PathName
from scorecard.settings.settings import FORMAT, BaselineName, Settings
from scorecard.values.names import loose_key

# Keys that may be typed as on the command line, with the character between their parts.
_JOINED = {"order": ",", "special": ",", "baselines": ",", "fail_on": ",", "costs": ":", "score_range": ","}
_CUTOFF_KEYS = ("approval_rate", "max_bad_rate", "approve_from", "refer_from")
# A flag also wins over the file's other ways to say the same thing.
_RIVALS = {
    **dict.fromkeys(("approval_rate", "max_bad_rate", "approve_from", "costs"), _CUTOFF_KEYS),
    "refer_from": ("refer_band",),
    "refer_band": ("refer_from",),
    "order": ("bad", "good"),
    "bad": ("order", "bad_up_to"),
}
_IN_PLAIN_WORDS = {
    "float": "a number",
    "int": "a whole number",
    "str": "text",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


def load_settings(
    path: PathName | None = None, inherited: Mapping[str, Any] | None = None, /, **given: Any
) -> Settings:
    """Keywords win over the file, and the file over what is `inherited` from a saved model.

    A keyword of None counts as not given. Paths in the file are relative to the file.
    """
    given = {name: value for name, value in given.items() if value is not None}
    layered: dict[str, Any] = {}
    for layer in (inherited or {}, _read(Path(path)) if path is not None else {}, given):
        overridden = {rival for name in layer for rival in _RIVALS.get(name, ())}
        layered = _merged({name: value for name, value in layered.items() if name not in overridden}, layer)
    settings: Settings = _tidy(layered, inspect.type_info(Settings))
    if twice := [name for name, count in Counter(map(loose_key, settings.columns)).items() if count > 1]:
        raise InputError(f"The settings have two sections for the column {listed(twice)}. Make them one.")
    return settings


def recorded(settings: Settings) -> dict[str, Any]:
    """The settings as a model file records them: without places on the modeller's machine."""
    lender = replace(settings.lender, logo=None, templates=None)
    plain = msgspec.json.decode(msgspec.json.encode(replace(settings, lender=lender)))
    return {name: value for name, value in plain.items() if name not in ("out", "fail_on")}


def _read(path: Path) -> dict[str, Any]:
    try:
        written = tomllib.loads(text := path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text, as a TOML file must be. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        at = re.search(r"at line (\d+)", str(error))
        line = " The line reads " + listed([text.split("\n")[int(at[1]) - 1]]) + "." if at else ""
        raise InputError(f"{path} is not a TOML file: {error}.{line}") from error
    # Format 2 only added keys, so an older file means what it did.
    if (number := str(written.pop("format", FORMAT))) not in map(str, range(1, FORMAT + 1)):
        raise InputError(f"{path} has settings format {number}, and this release reads formats 1 to {FORMAT}.")
    if isinstance(lender := written.get("lender"), dict):
        lender |= {key: path.parent / lender[key] for key in ("logo", "templates") if isinstance(lender.get(key), str)}
    return _underscored(written)


def _underscored(table: Mapping[Any, Any]) -> dict[str, Any]:
    """Keys may have hyphens, as flags do."""
    names = [str(name).replace("-", "_") for name in table]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"The setting {twice[0]} is given twice. Remove one.")
    return dict(zip(names, table.values(), strict=True))


def _merged(written: Any, given: Any) -> Any:
    """A keyword such as `columns` changes the keys that it names, and leaves the rest of the file's table."""
    if not (isinstance(written, Mapping) and isinstance(given, Mapping)):
        return given
    return {**written, **{name: _merged(written.get(name), value) for name, value in given.items()}}


def _tidy(value: Any, wanted: inspect.Type, name: str = "") -> Any:
    """Accept what people type: one value for a list, `1` for the label "1", `A,B,C` as on the command line."""
    if hasattr(value, "tolist"):  # numpy's and pandas' own
        value = value.tolist()
    if isinstance(wanted, inspect.UnionType):
        choices = [choice for choice in wanted.types if not isinstance(choice, inspect.NoneType)]
        return _tidy(value, choices[0], name) if len(choices) == 1 and value is not None else value
    if isinstance(wanted, inspect.StructType) and isinstance(value, Mapping):
        return _section(_underscored(value), wanted, name)
    if isinstance(wanted, inspect.DictType) and name.endswith(".special") and not isinstance(value, Mapping):
        value = dict.fromkeys(map(str, _as_list(value, "special")), "")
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


def _section(table: dict[str, Any], wanted: inspect.StructType, name: str) -> Any:
    """Each section is checked by itself, so that a message can name it."""
    fields, prefix = {field.name: field.type for field in wanted.fields}, f"{name}." if name else ""
    for unknown in (key for key in table if key not in fields):
        hint = difflib.get_close_matches(unknown, fields, 1)
        advice = f"Did you mean {hint[0]!r}?" if hint else f"The settings there are {listed(fields, 60)}."
        if name and unknown in Settings.__struct_fields__:
            advice = "Move it to the top of the file, above the first [section]."
        raise InputError(f"There is no setting {unknown!r}{f' under {name}' if name else ''}. {advice}")
    tidied = {key: _tidy(item, fields[key], prefix + key) for key, item in table.items()}
    try:
        return msgspec.convert(tidied, wanted.cls, strict=False)
    except msgspec.ValidationError as error:
        fault, _, key = str(error).partition(" - at `$.")
        fault = re.sub(r"`(\w+)(?: \| null)?`", lambda word: _IN_PLAIN_WORDS.get(word[1], word[1]), fault)
        place = prefix + key.rstrip("`") if key else name
        raise InputError(f"The setting {place} is wrong. {fault.rstrip('.')}." if place else fault) from error


def _as_list(value: Any, name: str) -> list[Any]:
    if isinstance(value, str) and name in _JOINED:
        value = [part.strip() for part in value.split(_JOINED[name]) if part.strip()]
    if isinstance(value, set | frozenset):
        if name.rpartition(".")[2] in ("order", "costs"):
            raise InputError(f"The setting {name} takes a list, since a set has no order.")
        value = sorted(value, key=str)
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]
    if name == "baselines" and len(items) == 1 and (word := str(items[0]).lower()) in ("all", "none"):
        return list(get_args(BaselineName)) if word == "all" else []
    return items
