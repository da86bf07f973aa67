"""How each LMS names the files in its download.

The LMS writes the start of a name and the student the rest, so each layout reads from the left.
"""
