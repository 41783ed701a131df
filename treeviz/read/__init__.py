"""This package turns a file or a DataFrame into a Sheet of cells. It starts in `source.py`."""
