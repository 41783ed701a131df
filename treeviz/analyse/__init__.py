"""Questions put to grown trees. Nothing here knows of wording or colour."""
