"""Judge and worker. Reads and analyses student code, and never runs it."""
