"""Figures and reports become bytes here. Each syntax has a module, with one escaping function.

A new format is a module, and a line in the table of `figure_formats.py` or `report_formats.py`.
"""
