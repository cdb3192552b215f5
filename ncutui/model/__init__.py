"""Plain data that every layer shares. Imports nothing of ours, and no heavy library."""
