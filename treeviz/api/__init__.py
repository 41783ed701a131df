"""Each public function checks its options, then calls the layers below in order.

pandas is imported only where a table is read, so that saved trees draw without it.
"""
