"""Turn past loans into an audited rulebook that a credit officer can apply by hand."""
