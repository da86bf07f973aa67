"""Starts, confines and watches the processes that run student code."""
