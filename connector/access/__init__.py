"""Who may open a file, and who is asking."""
