"""The page that shows any view as a plain table, from its declaration alone."""
