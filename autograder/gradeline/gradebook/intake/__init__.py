"""Reads what the instructor brings: downloads, rosters and tables."""
