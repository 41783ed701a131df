"""The public functions. Each checks its options, then takes the one way through the package.

pandas is imported only where a table is read, so that saved trees draw without it.
"""
