"""Tells a student's code from a library's, so that only the student's is made allowances for."""

from types import FrameType


def is_students(frame: FrameType) -> bool:
    """It is compiled under a cell's label, where a library's has a path."""
    file = frame.f_code.co_filename
    return file.startswith("<") and not file.startswith("<frozen ")
