"""Figures that a documentation site redraws from its data."""
