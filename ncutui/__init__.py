"""Explore NVIDIA Nsight Compute reports. The public API is `ncutui.api`."""

__version__ = "0.3.0"
