"""This package learns a Tree from a Table. Start reading at `grow` in grow.py."""
