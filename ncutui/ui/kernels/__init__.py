"""The pane that lists the results."""
