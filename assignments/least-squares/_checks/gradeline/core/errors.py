"""Errors that are reported as one line, with no traceback."""


class UserError(Exception):
    """The instructor's input is wrong. The message names the cause and the repair."""


class Unreadable(Exception):
    """A submission holds nothing that can be graded. The message names the cause."""
