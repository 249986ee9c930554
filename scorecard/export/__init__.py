"""A model in the formats that other systems run."""
