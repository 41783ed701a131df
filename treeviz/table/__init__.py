"""This package holds a table as cells and as coded arrays. Nothing here guesses."""
