"""The command line parses its flags, calls the API and prints the result."""
