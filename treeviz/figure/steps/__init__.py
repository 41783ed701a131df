"""A tree growing and being pruned, frame by frame."""
