"""Projects and model files, and the schemas of what they hold."""
