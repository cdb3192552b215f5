"""What the rules read of one kernel."""
