"""XML for PMML and DMN. The library escapes all text; a character that XML cannot hold is refused."""

import re
from xml.etree.ElementTree import Element, indent, tostring

from scorecard.errors import InputError
from scorecard.export.names import numeral

FORBIDDEN = re.compile(r"[^\n\"<>]{0,30}[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def tag(name: str, /, *children: Element | str, **attributes: str | float | None) -> Element:
    """An element with its children, or its text. An attribute that is None is left out."""
    element = Element(
        name, {k: v if isinstance(v, str) else numeral(v) for k, v in attributes.items() if v is not None}
    )
    for child in children:
        if isinstance(child, str):
            element.text = child
        else:
            element.append(child)
    return element


def document(root: Element) -> str:
    indent(root, " ")
    # A parser would turn a bare carriage return into a line feed.
    text = tostring(root, encoding="unicode").replace("\r", "&#13;")
    if forbidden := FORBIDDEN.search(text):
        raise InputError(
            f"XML cannot hold the control character in {forbidden[0]!r}. Remove it from the data and build again, "
            "or export to sql or xlsx."
        )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
