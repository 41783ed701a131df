"""The chart on a split, which shows why the split was made."""
