"""What is particular to an OptiX launch: its programs, their source, and their shares."""
