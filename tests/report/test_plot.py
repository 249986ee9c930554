import re
from xml.etree import ElementTree

import numpy as np
import pytest

from scorecard.report.plot import Axis, Series, plot


def picture(*arguments):
    return ElementTree.fromstring(re.match(r"<svg.*?</svg>", plot("A chart", *arguments), re.DOTALL)[0])


@pytest.mark.parametrize("percent", [False, True])
@pytest.mark.parametrize("top", [0.0007, 0.013, 0.1, 0.15, 0.175, 1, 37, 25_000])
def test_every_label_and_point_stands_at_its_value(top, percent):
    values = [-top / 3, top]
    svg = picture(Axis(percent=percent), Axis(names=["row"]), [Series(values, [0, 0])])
    labels = [text for text in svg.iter("text") if text.text != "row"]
    read = [float(text.text.replace("−", "-").replace(",", "").rstrip("%")) / 100**percent for text in labels]
    places = [float(text.get("x")) for text in labels]
    line = np.poly1d(np.polyfit(read, places, 1))
    assert len(set(read)) >= 3
    assert line(read) == pytest.approx(places, abs=0.1)
    drawn = [float(x) for x in re.findall(r"[ML]([\d.]+)", svg.findall("path")[-1].get("d"))]
    assert drawn == pytest.approx(line(values), abs=0.15)


@pytest.mark.parametrize("values", [[], [None], [float("nan"), 2], [0, 0], [3.0]])
def test_missing_and_constant_values_draw_no_nonsense(values):
    html = plot("A chart", Axis(low=0), Axis(whole=True), [Series(values, values, "line", shape="marked")])
    assert not re.search("nan|inf|None", html)


def test_users_text_stays_text():
    html = plot("<b>", Axis("<b>"), Axis(names=["<b>"]), [Series([1], [0], "<b>", shape=s) for s in ("line", "ring")])
    assert "<b>" not in html and html.count("&lt;b&gt;") == 5
