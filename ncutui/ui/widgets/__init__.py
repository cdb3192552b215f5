"""Building blocks that know nothing of a particular pane."""
