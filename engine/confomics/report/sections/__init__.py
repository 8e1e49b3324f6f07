"""The sections of a run's report. Each is a function of a `Reading`, and `describe.py` lists them."""
