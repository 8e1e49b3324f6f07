"""What the user can start from the Analysis menu or an entry: a file each, listed in `table.py`."""
