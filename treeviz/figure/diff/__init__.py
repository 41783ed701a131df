"""This package makes the figure of a diff, and words its changes."""
