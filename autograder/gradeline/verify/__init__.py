"""The command's process. Proves an assignment's suites by grading its own examples."""
