import math
from dataclasses import replace

from scorecard.model.condition import Condition, Range
from scorecard.model.inputs import Input, Special
from scorecard.policy.protected import slighted_lines
from tests.policy.cases import card_of, small_book


def test_a_line_with_a_shielded_code_or_blank_is_slighted_by_any_that_earns_more():
    days = Input("days", "number", "Days", specials=(Special(365_243.0),), blank_seen=True)
    working, retired = Condition("days", Range(), unknown=True), Condition("days", codes=(365_243.0,))
    blank = Condition("days", blank=True)
    card = card_of(500, (days, [(working, 0), (retired, 5), (blank, 9)]))

    def slighted(*codes):
        return list(slighted_lines(card, replace(small_book(), shielded={"days": codes})))

    assert slighted(365_243.0) == [(retired, blank)]
    assert slighted(math.nan) == slighted() == []
