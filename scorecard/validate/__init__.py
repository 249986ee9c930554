"""How good the models are, beside baselines on the same splits."""
