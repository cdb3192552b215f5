"""The main screen, which owns the choice of results and routes keys and messages."""
