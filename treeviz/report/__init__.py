"""Traces, worked solutions and the text of a diff, as document blocks in no syntax."""
