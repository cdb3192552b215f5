"""Explore NVIDIA Nsight Compute reports. The public API is `ncutui.api`."""

__version__ = "0.1.0"
