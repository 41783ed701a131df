"""Pruning worked by hand: a module for each way to prune."""
