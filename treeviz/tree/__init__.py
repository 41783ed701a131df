"""This package holds the tree: its arrays and nodes, the routing of rows, and its saved forms."""
