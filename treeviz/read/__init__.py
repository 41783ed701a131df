"""From a file or DataFrame to a Sheet of cells: a module for each format."""
