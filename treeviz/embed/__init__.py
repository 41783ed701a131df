"""These plugins let a documentation site redraw its figures from their data."""
