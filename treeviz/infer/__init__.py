"""From a Sheet to a Table: every guess about what its columns and cells mean."""
