"""The explorer is one HTML file that holds a tree and the script that shows it."""
