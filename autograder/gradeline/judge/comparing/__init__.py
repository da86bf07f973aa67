"""The judge. Compares a student's value with the right one, and describes values in feedback."""
