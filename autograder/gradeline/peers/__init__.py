"""Reads assignments that were written for otter or nbgrader. None of their code is run."""
