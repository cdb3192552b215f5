"""The lower pane: source, SASS, ranked lines, functions and the inline tree."""
