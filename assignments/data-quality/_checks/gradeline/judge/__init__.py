"""The trusted side: runs the suites, awards points and names mistakes."""
