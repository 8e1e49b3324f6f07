"""Detectors of the ways in which ordinary files would make a guarantee false."""
