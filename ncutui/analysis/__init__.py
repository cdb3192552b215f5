"""Everything that is computed from a report, as pure functions: views, findings and comparisons."""
