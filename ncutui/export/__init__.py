"""Views to files and text."""
