"""Loads what a view needs and streams its tables, for the commands, the API and the explorer."""
