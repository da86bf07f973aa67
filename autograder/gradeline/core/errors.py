"""Errors that are reported as one line, with no traceback."""


class UserError(Exception):
    """The instructor's input is wrong. The message names the cause and how to fix it."""


class MachineFault(Exception):
    """Something is wrong with the machine that grades. It is never charged to the student."""


class Unreadable(Exception):
    """A submission holds nothing that can be graded. The message names the cause."""
