"""The slides show a tree growing and being pruned, frame by frame."""
