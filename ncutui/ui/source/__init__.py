"""The lower pane: source, SASS and the views that sum them."""
