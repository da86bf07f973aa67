"""Mistakes that any exercise can have. An assignment may give one a hint of its own."""

COMMON_HINTS = {
    "caret": "In Python, ^ does not raise to a power. Look up the operator that does.",
    "changes_arguments": (
        "Your function changes a value that belongs to its caller. Setting a column or an "
        "element, -= and methods such as pop or fit all work in place: make a copy or a new value."
    ),
    "column": "You return a column, with one row for each value. A flat array is wanted.",
    "not_called": "A function or method is named but never called. What is missing after its name?",
    "not_one_number": "An array comes back where one number is wanted. Is every row combined?",
    "old_library": (
        "That spelling comes from an older version of the library and has been removed. "
        "Look it up in the current documentation."
    ),
    "reads_outside": (
        "Your function works on a variable from another cell. The checks pass it other data: "
        "use its parameters."
    ),
    "rounded": "Your result is rounded. Return it as it is, and round only for display.",
    "shadowed_name": "A variable has the name of the function that it calls. Rename the variable.",
    "text_for_number": "You return text. Return the number itself, and format it only to print it.",
    "returns_nothing": (
        "Your function returns nothing. Printing a value does not hand it back, and every "
        "path through the function has to end in a return."
    ),
    "syntax_error": "Python cannot read this code. Look at that line and at the one above it.",
    "todo_left": "The line `raise NotImplementedError` is still there and runs. Delete it.",
    "undefined_name": (
        "Your code uses a name that does not exist here. Check its spelling, and that it is "
        "a parameter, is made inside the function, or is imported."
    ),
    "uses_library": "This exercise is written from scratch: work the result out yourself.",
    "wrong_parameters": "Your function's parameters differ from the template's. Restore them.",
}

# Regular expressions for the error, followed by the student's last line in the traceback.
COMMON_ERRORS = {
    "caret": r"^TypeError.*(bitwise_xor|for \^|'r?xor')",
    "old_library": (
        r"unexpected keyword argument '(squared|normalize|sparse)'"
        r"|module 'numpy' has no attribute '(float|int|bool|object)'"
        r"|was removed in the NumPy|Multi-dimensional indexing"
        r"|'DataFrame' object has no attribute '(append|ix|as_matrix)'"
    ),
    "not_called": r"^TypeError: [^\n]*'(function|method|builtin_function_or_method)'",
    "shadowed_name": r"^UnboundLocalError[^']*'(\w+)'.*\b\1\(",
    "todo_left": r"^NotImplementedError.*raise NotImplementedError",
    "undefined_name": r"^(NameError|UnboundLocalError)",
}
