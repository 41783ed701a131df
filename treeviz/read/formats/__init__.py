"""Each format is read by its own rules."""
