"""Grading on Dask: `client` runs in the command's process, and `node` in each Dask worker."""
