"""Settings as the text of a TOML file. Each value stays on one line, so it is easy to edit and safe in a comment."""

import json
import re
from collections.abc import Mapping
from typing import Any


def toml_value(value: object) -> str:
    """JSON's strings and numbers are TOML's too."""
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def column_section(name: str, keys: Mapping[str, Any]) -> str:
    return "\n".join([f"[columns.{_key(name)}]", *_pairs(keys)])


def toml_file(settings: Mapping[str, Any]) -> str:
    """Plain keys first, then the sections, and the columns last."""
    plain, sections = {}, []
    for name, value in settings.items():
        if isinstance(value, Mapping):
            sections += ["\n".join([f"[{name}]", *_pairs(value)])] * (name != "columns")
        elif isinstance(value, tuple | list) and value and isinstance(value[0], Mapping):
            sections += ["\n".join([f"[[{name}]]", *_pairs(entry)]) for entry in value]
        else:
            plain[name] = value
    sections += [column_section(name, keys) for name, keys in settings.get("columns", {}).items()]
    return "\n\n".join(["\n".join(_pairs(plain)), *sections]) + "\n"


def _pairs(table: Mapping[str, Any]) -> list[str]:
    return [f"{_key(name)} = {toml_value(value)}" for name, value in table.items() if value is not None]


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) else toml_value(name)
