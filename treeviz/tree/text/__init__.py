"""A tree as indented conditions, which people write and edit: see docs/writing-trees.md."""
