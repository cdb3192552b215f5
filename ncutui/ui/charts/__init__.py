"""The page of charts. Each chart draws a table, and its baseline's, as lines of spans."""
