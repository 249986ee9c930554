"""The characteristic analysis: the evidence for each line of a card, and for each column that it leaves out."""
