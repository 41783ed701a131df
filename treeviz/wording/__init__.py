"""Every phrase and number that a user reads, in each language."""
