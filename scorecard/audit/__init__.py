"""Disparity between groups, proxies for a protected column, and alternatives."""
