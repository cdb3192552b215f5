"""NVIDIA's ncu_report library, kept in worker processes."""
