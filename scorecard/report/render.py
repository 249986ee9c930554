"""The Jinja environment that every page shares. All text is escaped, and a missing name is an error."""

import base64
import math
import mimetypes
import re
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from babel.dates import format_date
from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateError
from markupsafe import Markup, escape

from scorecard.errors import InputError
from scorecard.release import VERSION
from scorecard.resources import bundled
from scorecard.settings.lender import Lender
from scorecard.stats.four_fifths import places
from scorecard.words.language import exact, joined, percent, rounded, translations


@dataclass(frozen=True)
class Site:
    """What the pages of one run have in common."""

    lender: Lender = field(default_factory=Lender)
    linked: bool = False  # whether the other pages of a build stand beside this one
    synthetic: bool = False
    today: date = field(default_factory=date.today)
    absent: tuple[str, ...] = ()  # pages that this run does not write


def render(template: str, site: Site, language: str = "en", **context: Any) -> str:
    folder = site.lender.templates
    check_lender(site.lender)
    context |= {"site": site, "page": template, "language": language, "logo": _logo(site.lender)}
    try:
        return _environment(language, folder).get_template(template).render(context)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)  # Jinja puts its templates' lines among them
        theirs = [frame for frame in frames if folder is not None and Path(frame.filename).is_relative_to(folder)]
        if folder is None or not (theirs or isinstance(error, TemplateError | UnicodeError)):
            raise
        place = f"{theirs[-1].filename}, line {theirs[-1].lineno}" if theirs else f"A template in {folder}"
        raise InputError(f"{place}: {error}. Correct it, or remove it to use the standard one.") from error


def check_lender(lender: Lender) -> None:
    """Refuse a logo or a template folder that is not there, before any long work."""
    if lender.templates is not None and not Path(lender.templates).is_dir():
        raise InputError(f"The template folder {lender.templates} does not exist.")
    if lender.logo is not None and not (_kind(lender.logo).startswith("image/") and Path(lender.logo).is_file()):
        raise InputError(f"The logo {lender.logo} is not an image file.")


@cache
def _environment(language: str, own_templates: str | None) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([*filter(None, [own_templates]), bundled("templates")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.i18n"],
        optimized=False,  # folding constants takes longer than it saves
    )
    environment.install_gettext_translations(translations(language), newstyle=True)  # type: ignore[attr-defined]
    environment.globals["release"] = VERSION
    environment.filters |= {
        "number": _figure(lambda value, places=0: rounded(value, places, language)),
        "signed": _figure(lambda value, places=0: "+" * (round(value, places) > 0) + rounded(value, places, language)),
        "percent": _figure(lambda value, places=1: percent(value, places, language)),
        "ratio": lambda value: environment.filters["number"](value, places(value)),
        "ratio_places": places,
        "span": lambda ends: " to ".join(environment.filters["number"](end, 3) for end in ends if math.isfinite(end)),
        "joined": joined,
        "options": _options,
        "stem": lambda file: Path(file).stem,
        "by_cause": _by_cause,
        "exact": lambda value: exact(value, language),
        "date": lambda day: format_date(day, "long", locale="en_GB" if language == "en" else language),
    }
    return environment


def _by_cause(causes: Mapping[str, object]) -> list[tuple[object, list[str]]]:
    columns: dict[object, list[str]] = {}
    for column, cause in causes.items():
        columns.setdefault(cause, []).append(column)
    return list(columns.items())


def _options(sentence: object) -> Markup:
    """Sets each command and option in code type, so that no line ends inside one."""
    typed = r"(?<!\S)(--[a-z][a-z-]*|scorecard (audit|monitor|refit)( MODEL DATA)?)"
    return Markup(re.sub(typed, r"<code>\1</code>", str(escape(sentence))))


def _figure(write: Callable[..., str]) -> Callable[..., str]:
    """A filter that prints a dash for a figure that does not exist, and a true minus sign."""
    return lambda value, *places: (
        "–" if value is None or not math.isfinite(value) else write(float(value), *places).replace("-", "−")
    )


def _logo(lender: Lender) -> str | None:
    if lender.logo is None:
        return None
    return f"data:{_kind(lender.logo)};base64,{base64.b64encode(Path(lender.logo).read_bytes()).decode()}"


def _kind(path: str) -> str:
    return mimetypes.guess_type(path)[0] or ""


def framed(page: str) -> str:
    """A whole page for a notebook cell, in a frame that keeps its styles to itself."""
    return f'<iframe title="scorecard" style="width:100%;height:44rem;border:0" srcdoc="{escape(page)}"></iframe>'
