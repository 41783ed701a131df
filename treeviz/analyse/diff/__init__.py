"""Comparing two trees: what changed, why, and for whom. Knows nothing of wording or colour."""
