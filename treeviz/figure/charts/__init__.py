"""The chart on a split shows why the split was made."""
