"""People write and edit a tree as indented conditions: see docs/writing-trees.md."""
