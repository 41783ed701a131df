"""Pruning cuts a grown tree back: against validation rows, by estimated errors, or by cost."""
