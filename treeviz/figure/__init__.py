"""This package decides which nodes show, what their cards say and where they go, in no syntax."""
