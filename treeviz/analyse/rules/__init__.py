"""Rules: those of one tree, and the merging that they share with the rules of a diff."""
