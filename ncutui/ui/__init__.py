"""The explorer. It is handed open reports and knows nothing of their files."""
