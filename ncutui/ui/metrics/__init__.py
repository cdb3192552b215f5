"""The pane that gives a result's verdict and stall reasons, and when zoomed its details."""
