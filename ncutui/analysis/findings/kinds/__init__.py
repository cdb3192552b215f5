"""One module for each kind of finding. Each has `find`, which returns a cause or None."""
