"""This package writes every phrase and number of a figure or a report, in each language."""
