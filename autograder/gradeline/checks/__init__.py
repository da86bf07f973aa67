"""Runs the public tests on a student's own computer. Handouts carry this package, zipped."""

import os


def prepare_process() -> None:
    """Call before NumPy is imported. As in grading, there is one thread and no window."""
    threads = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
    os.environ.update(dict.fromkeys(threads, "1"), MPLBACKEND="Agg")
