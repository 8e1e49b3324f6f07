"""The jobs that a user starts: analyse, predict, adopt and compare."""
