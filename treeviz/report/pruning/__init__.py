"""Pruning is worked by hand, with a module for each method."""
