"""Grades a class in one Docker or Podman container. `start.py` and `inside.py` run in it."""
