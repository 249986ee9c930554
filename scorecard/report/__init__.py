"""Results to pages, charts and diagrams. Nothing here computes a statistic."""
