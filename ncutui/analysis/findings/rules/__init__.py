"""A module for each kind of finding. `registry.py` lists them."""
