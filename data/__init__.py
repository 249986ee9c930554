"""The synthetic demo book and its settings."""
