"""A tree is written as SQL that gives what `predict` gives, or fails."""
