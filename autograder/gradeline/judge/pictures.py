"""Gets the pictures that staff mark. A worker sends only pixels, and the files are made here."""

import base64
import contextlib
import hashlib
import io
from collections.abc import Callable
from typing import Any

import numpy as np

from gradeline.judge.budget import Budget, Stopped
from gradeline.judge.connection import Connection
from gradeline.judge.link import Link
from gradeline.judge.proxy import ExerciseRun, StudentFixture
from gradeline.protocol.messages import MAX_PICTURE_SIDE, MAX_PICTURES, Answer, Called, OpenPicture

MAX_PICTURE_BYTES = 300_000
MAX_PASTED = 10  # in one answer
_SECONDS = 5  # to open one
_COLOURS = 32


def take_pictures(run: ExerciseRun) -> tuple[str, ...]:
    """PNG files in base64. None at all if the student's figure cannot be drawn."""
    sent: list[Any] = []

    def ask(student: StudentFixture) -> None:
        sent[:] = getattr(student, run.exercise.id).pixels()[:MAX_PICTURES]

    run.passes("pictures", ask)
    return _files(sent)


def open_pictures(
    contents: list[bytes], start_worker: Callable[[], Link], budget: Budget
) -> tuple[str, ...]:
    """A student's own files, likewise. Those that cannot be opened are left out."""
    sent, budget.account = [], OpenPicture
    for content in contents[:MAX_PASTED]:
        with contextlib.suppress(Stopped), contextlib.closing(Connection(start_worker())) as worker:
            worker.link.budget = budget
            worker.link.allow(_SECONDS)
            sent.append(worker.request(OpenPicture(content), Called).value)
    return _files(sent)


def _files(sent: list[Any]) -> tuple[str, ...]:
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

    picture = saved = Image.fromarray(pixels)
    while True:
        file = io.BytesIO()
        saved.save(file, "PNG")
        if file.tell() <= MAX_PICTURE_BYTES:
            return file.getvalue()
        if saved is not picture:  # colours go first, so that a photo of handwriting stays legible
            picture.thumbnail((picture.width * 3 // 4 + 1, picture.height * 3 // 4 + 1))
        saved = picture.quantize(_COLOURS, Image.Quantize.FASTOCTREE)
