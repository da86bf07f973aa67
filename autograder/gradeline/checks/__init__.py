"""Runs the public tests on a student's own computer. Handouts carry this package, zipped."""

import os


def prepare_process() -> None:
    """Call before NumPy is imported. As in grading, there is one thread and no window."""
    from gradeline.core.environment import ONE_THREAD_NO_WINDOW  # a kernel never loads this

    os.environ.update(ONE_THREAD_NO_WINDOW)
