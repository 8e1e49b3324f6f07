"""The wizard's controls for each kind of outcome: a file each, listed in `table.py`."""
