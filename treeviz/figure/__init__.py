"""Which nodes show and what their cards say. Nothing here knows an output syntax."""
