"""Shared statistics."""

from scorecard.stats.auc import concordance as concordance
from scorecard.stats.auc import influence as influence
from scorecard.stats.estimates import Z as Z
from scorecard.stats.estimates import effective_rows as effective_rows
from scorecard.stats.estimates import wilson as wilson
from scorecard.stats.sampling import even_rates as even_rates
