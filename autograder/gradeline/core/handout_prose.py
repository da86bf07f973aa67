"""The Markdown cells that a handout's notebook adds to the lesson.

Grading must tell these from a student's own words, also in notebooks that were handed out earlier.
"""

import re

INTRODUCTION = (
    "**Checking your work.** Click a cell and press Shift+Enter to run it. Start with the next "
    "one, which sets up the `grader`. After you change an answer, run its cell, then the check "
    "below it. The checks are public tests; hidden ones try the same rules on other data."
)
WHEN_STUCK = (
    "**If a cell never ends**, it keeps `[*]` in its margin, and no other cell can run. Press the "
    "square stop button, or choose Kernel > Interrupt Kernel (on Colab, Runtime > Interrupt "
    "execution). Then look for a loop that never stops, mend it, and run its cell again. A check "
    "stops such a loop by itself. In JupyterLab, a check also saves your notebook."
)
HAND_IN = """\
## Hand in with `grader.export()`

**Save the notebook first** (Ctrl+S, or Cmd+S on a Mac): `grader.export()` packs it as it was \
last saved. Then run the next cell, and hand in the zip.

On Colab, `grader.export()` cannot make a zip. Choose File > Download > Download .ipynb, and hand \
in the notebook itself."""
ADDED_CELLS = (INTRODUCTION, WHEN_STUCK, HAND_IN)
ANSWER_PROMPT = "*Double-click this cell, and write your answer here.*"
ANSWER_LABEL = re.compile(r"\*\*Your answer\*\* \(`(\w+)`\):?")


def answer_cell(exercise: str) -> str:
    return f"**Your answer** (`{exercise}`):\n\n{ANSWER_PROMPT}"
