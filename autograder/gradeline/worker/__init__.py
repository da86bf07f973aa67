"""Runs inside the process that holds a submission. Imports nothing of ours but `wire`."""
