"""This package finds the table among the other cells of a workbook or a text file."""
