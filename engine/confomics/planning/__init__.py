"""What `auto` chooses, whether the guarantee can be earned, and what a run will need."""
