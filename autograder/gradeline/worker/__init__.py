"""A worker. Runs student code. It knows nothing of tests or points."""
