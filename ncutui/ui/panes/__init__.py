"""The three panes. They never import each other: the screen routes their messages."""
