"""A table as coded NumPy arrays, and its schema. Nothing here guesses."""
