"""A tree as SQL that gives what `predict` gives, or fails."""
