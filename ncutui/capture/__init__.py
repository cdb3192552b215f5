"""Running ncu on the user's program. Nothing else in ncutui needs a GPU."""
