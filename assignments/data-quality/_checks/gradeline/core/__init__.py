"""Any process. Records, errors, wording and files, on the standard library alone."""
