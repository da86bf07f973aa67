"""Runs a notebook cell by cell in IPython, for tests that were written for otter or nbgrader."""
