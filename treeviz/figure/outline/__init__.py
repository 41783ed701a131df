"""A tree as an outline: a row for each node, and a column of scores for each attribute."""
