"""Grades a notebook by otter's or nbgrader's tests, with a worker and a tester."""
