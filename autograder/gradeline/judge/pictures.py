"""Gets the pictures that staff mark. A worker sends only pixels, and the files are made here."""

import base64
import hashlib
import io
from typing import Any

import numpy as np

from gradeline.judge.proxy import ExerciseRun, StudentFixture
from gradeline.protocol.messages import MAX_PICTURE_SIDE, MAX_PICTURES, Answer

MAX_PICTURE_BYTES = 300_000


def take_pictures(run: ExerciseRun) -> tuple[str, ...]:
    """PNG files in base64. None at all if the student's figure cannot be drawn."""
    sent: list[Any] = []

    def ask(student: StudentFixture) -> None:
        sent[:] = getattr(student, run.exercise.id).pixels()[:MAX_PICTURES]

    run.passes("pictures", ask)
    return tuple(base64.b64encode(_png(pixels)).decode() for pixels in sent if _are_pixels(pixels))


def picture_answer(answer: Answer, pictures: tuple[str, ...]) -> str:
    """In place of a written answer's text: it changes when the code or the picture does."""
    if answer.state == "not started":
        return ""
    version = hashlib.sha256("\n".join([answer.code or answer.digest, *pictures]).encode())
    what = "A plot" if pictures else "No picture could be drawn. See the submission"
    return f"{what} ({version.hexdigest()[:8]})."


def _are_pixels(sent: Any) -> bool:
    if not (type(sent) is np.ndarray and sent.dtype == np.uint8 and sent.shape[2:] == (3,)):
        return False
    return all(0 < side <= MAX_PICTURE_SIDE for side in sent.shape[:2])


def _png(pixels: Any) -> bytes:
    from PIL import Image

    picture = Image.fromarray(pixels)
    while True:
        file = io.BytesIO()
        picture.save(file, "PNG")
        if file.tell() <= MAX_PICTURE_BYTES:
            return file.getvalue()
        picture.thumbnail((picture.width * 3 // 4 + 1, picture.height * 3 // 4 + 1))
