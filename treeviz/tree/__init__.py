"""The tree itself: its arrays, its nodes, routing rows through it, and its saved form."""
