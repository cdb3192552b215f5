"""Surveying a program at nearly full speed, through CUPTI's activity API."""
