"""This package guesses what a Sheet's columns and cells mean. It starts in `training.py`."""
