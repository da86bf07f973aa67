"""Runs otter's and nbgrader's tests, confined, and apart from the student's code."""
