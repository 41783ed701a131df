"""This package finds what changed between two trees, why, and for whom, in no wording or colour."""
