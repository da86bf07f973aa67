"""Errors of Python and its libraries whose message shows the kind of slip, in any exercise."""

import re

from gradeline.core.results import GENERAL, Diagnosis

_NUMBER = r"'(int|float|numpy\.(int|float)\d+)'"

# The first whose pattern is found in the error.
_ERRORS = {
    "none_used": (
        r"'NoneType'|non-iterable NoneType",
        "Your code goes on with None. Unless it is an argument, it comes from a function without "
        "a return, or from append, sort or inplace=True.",
    ),
    "whole_number_array": (
        r"Cannot cast ufunc|Invalid value .* for dtype '?int",
        "You put decimals into an array of whole numbers. What type has the array that you change?",
    ),
    "read_only": (
        r"is read-only",
        "You change an array in place, as -= and setting an element do, but it is not yours to "
        "change. Make a new value, or work on a copy.",
    ),
    "negative_power": (
        r"Integers to negative integer powers",
        "A power of -1 acts on each element by itself, and NumPy refuses it for whole numbers.",
    ),
    "shapes": (
        r"could not (be )?broadcast|matmul: |not aligned|Incompatible dimensions|must be square"
        r"|broadcastable output",
        "Two shapes do not fit together. Print each .shape, and check where you need * or @ or .T.",
    ),
    "joined_shapes": (
        r"all the input array|arrays cannot be concatenated|inhomogeneous shape",
        "You join things of different shapes. Print each .shape: a number, a flat array and a "
        "table are three different things.",
    ),
    "flat_for_table": (
        r"Expected (a )?2(D|-dimensional)|must be (at least )?two-dimensional",
        "A flat array is passed where a table is needed, even if it has only one column.",
    ),
    "dimensions": (
        r"too many indices for array|out of bounds for array of dimension",
        "You use a dimension that this array does not have. Is it flat, or a table?",
    ),
    "lengths": (
        r"inconsistent numbers of samples|to have (the )?same length|boolean index did not match"
        r"|Item wrong length|Length of values",
        "Two things that should match row for row differ in length. Do both hold the same rows?",
    ),
    "array_as_condition": (
        r"truth value of an? (array|Series|DataFrame)",
        "A whole array is used where one True or False is needed, as by if, and, or, min or max.",
    ),
    "unbracketed_comparison": (
        r"ufunc 'bitwise_(or|and)'|for [|&]: |Cannot perform '(ror|rand|or|and)_'",
        "| and & are worked out before < and >. Put each comparison in brackets.",
    ),
    "array_as_number": (
        r"only (length-1|0-dimensional|size-1) arrays|cannot convert the series to"
        r"|setting an array element with a sequence",
        "A whole array is used where one number is needed, as by float or the functions of math.",
    ),
    "number_as_array": (
        rf"{_NUMBER} (object is not (iterable|subscriptable)|has no len)|non-iterable (int|float"
        r"|numpy)|invalid index to scalar|must be an array-like",
        "One number is used where several are needed, such as one for each row.",
    ),
    "called_value": (
        rf"({_NUMBER}|'numpy.ndarray'|'tuple'|'list'|'Series'|'DataFrame'|'str') object is not"
        r" callable",
        "Round brackets follow something that is no function. Is a * missing, are square "
        "brackets meant, or was the function's name reused for a value?",
    ),
    "list_arithmetic": (
        r"unsupported operand type.*'(list|tuple)'|can't multiply sequence|can only concatenate "
        r"(list|tuple)|bad operand type.*'(list|tuple)'",
        "You do arithmetic on a list or a tuple. Only arrays work element by element.",
    ),
    "wrong_container": (
        r"'(numpy\.ndarray|list|tuple|set|dict|Series)' object has no attribute",
        "You use a method that this kind of value does not have. Lists, arrays and pandas tables "
        "each have their own: print its type.",
    ),
    "unpacking": (
        r"(too many|not enough) values to unpack",
        "The names before = are not as many as the values after it. What does that call return?",
    ),
    "decimal_position": (
        r"cannot be interpreted as an integer|indices must be integers|only integers, slices",
        "A count or a position must be a whole number, and yours is not. Print it and its type.",
    ),
    "past_the_end": (
        r"index out of range|is out of bounds for axis|out-of-bounds",
        "You ask for a position past the end. Positions start at 0: which length does your index "
        "follow?",
    ),
    "position_as_label": (
        r"KeyError: (np\.int64\()?-?\d|KeyError.*(Index\(\[\s*\d|\[\d[\d, ]*\] not)",
        "You look up a number that is no key or label here. In pandas, [] and loc go by labels, "
        "not by positions.",
    ),
    "labels": (
        r"Unalignable boolean|identically-labeled",
        "pandas pairs rows by their labels, and these do not match. Arrays go by position.",
    ),
    "columns_without_list": (
        r"KeyError: \('",
        "You look up several names as one key. Several columns need a list inside the brackets.",
    ),
    "missing_key": (
        r"KeyError",
        "You look up a key or a column that is not there. Is it misspelt, typed in where an "
        "argument should be used, or not made yet?",
    ),
    "text_as_number": (
        r"could not convert string|Could not convert .* to numeric|with dtype '?str",
        "Text reaches a step that needs numbers. Which columns or values do you pass to it?",
    ),
    "uneven_split": (
        r"does not result in an equal division",
        "np.split makes equal parts only, and these rows do not divide evenly.",
    ),
    "not_fitted": (r"NotFittedError", "A model is used before it has been fitted."),
    "class_for_object": (
        r"\.(fit|fit_transform)\(\) missing 1 required|instead of a class",
        "A class is used where an object made from it is needed. What is missing after its name?",
    ),
    "call_arguments": (
        r"missing \d+ required|positional arguments? but|unexpected keyword argument",
        "One of your calls does not pass the arguments that its function takes. Compare the two.",
    ),
}


def name_error(text: str) -> Diagnosis | None:
    for name, (pattern, hint) in _ERRORS.items():
        if re.search(pattern, text[:500]):
            return Diagnosis(GENERAL + name, hint)
    return None
