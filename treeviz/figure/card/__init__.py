"""This package decides what the card of a node says."""
