"""The registry of views and columns, and a module for each view."""
