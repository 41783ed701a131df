"""An outline has a row for each node, and a column of scores for each attribute."""
