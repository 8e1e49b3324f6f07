"""The files that scripts and spreadsheets read."""
