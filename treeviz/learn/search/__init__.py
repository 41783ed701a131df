"""The search finds each attribute's best split at many nodes at once, by counting or by sorting."""
