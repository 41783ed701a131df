"""A Figure arranged into measured boxes, text and paths. Lengths are points, and y runs down."""
