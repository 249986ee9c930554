"""The look that all charts share, and their way into a page as inline SVG."""

import re
import warnings
from collections.abc import Callable
from io import StringIO
from typing import Any

import matplotlib
from cycler import cycler
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scorecard.report.palette import BLUE, FAINT, GREEN, INK, MUTED, ORANGE, PURPLE, RED

_STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # a label with two dollar signs is text
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PURPLE, RED, MUTED])
    + cycler(linestyle=["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (1, 3))]),
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "lines.linewidth": 1.6,
    "legend.frameon": False,
}


def chart(
    draw: Callable[[Axes], object], description: str, size: tuple[float, float] = (4.6, 3.2), left: float = 0.62
) -> Markup:
    """Draw on one pair of axes. `size` and the `left` margin are in inches; fixed margins save a layout pass."""
    with matplotlib.rc_context(_STYLE | {"svg.hashsalt": description}), warnings.catch_warnings():
        # The browser draws the text, so a glyph that matplotlib's own font lacks does no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(size)
        width, height = size
        draw(figure.add_axes((left / width, 0.5 / height, 1 - (left + 0.2) / width, 1 - 0.62 / height)))
        text = StringIO()
        figure.savefig(
            text, format="svg", transparent=True, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    svg = text.getvalue()
    svg = re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg ") + 5 :])
    svg = re.sub(r"<style.*?</style>", "", svg, flags=re.DOTALL)
    return Markup(f'<svg class="chart" role="img" aria-label="{escape(description)}" {svg}')
