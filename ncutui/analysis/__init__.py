"""The model to views: functions on polars frames."""
