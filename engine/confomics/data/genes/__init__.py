"""Which human gene a feature's name stands for."""
