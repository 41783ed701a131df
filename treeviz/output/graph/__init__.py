"""DOT, and the SVG, PNG and PDF that Graphviz draws from it."""
