"""What limits a kernel, what to change about it, and what a capture lacks."""
