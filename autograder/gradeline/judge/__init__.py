"""The judge, which is trusted. Runs the suites, awards points and names mistakes."""
