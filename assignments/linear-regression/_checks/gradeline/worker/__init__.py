"""Runs inside the process that holds a submission. It knows nothing of tests or points."""
