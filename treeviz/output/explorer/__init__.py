"""The explorer: one HTML file that holds a whole tree, and the script that shows it."""
