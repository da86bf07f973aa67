"""Builds the zip for Gradescope, and grades inside its container."""
