"""A report as a whole: where its time goes, and what to do about many launches at once."""
