"""From a file or DataFrame to a Table. Only `table` may be imported without loading pandas."""
