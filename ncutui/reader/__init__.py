"""Report files to the model."""
