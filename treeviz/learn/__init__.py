"""From a Table to a Tree. Start reading at `grow`."""
