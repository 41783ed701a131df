"""A Scene is a Figure as measured boxes, text and paths. Lengths are points, and y runs down."""
