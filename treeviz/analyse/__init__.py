"""This package answers questions about grown trees. Nothing here knows of wording or colour."""
