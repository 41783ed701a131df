"""A Scene is written as DOT, and Graphviz draws that as SVG, PNG or PDF."""
