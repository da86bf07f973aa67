"""Any process. Reads and analyses student code, and never runs it."""
