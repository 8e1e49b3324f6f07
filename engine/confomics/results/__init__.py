"""What the workflows yield: runs, models, and the conditions and words of a guarantee."""
