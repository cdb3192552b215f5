"""Comparing two reports: pairing launches, aligning lines and comparing samples."""
