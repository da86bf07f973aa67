"""How a test says that an answer is wrong."""

from typing import Any, NoReturn

from gradeline.judge.comparing.display import kind_of


class Failure(AssertionError):
    """`symptom` holds no data, so a hidden test can show it. A public test shows `detail`."""

    def __init__(self, symptom: str, detail: str = "", mistake: str | None = None) -> None:
        super().__init__(detail or symptom)
        self.symptom = symptom
        self.mistake = mistake


def fail(symptom: str, *, detail: str = "", mistake: str | None = None) -> NoReturn:
    """Fails the test. `mistake` is the id of a known mistake that this failure proves."""
    raise Failure(symptom, detail, mistake)


def wrong_kind(actual: Any, wanted: str, what: str, mistake: str | None = None) -> NoReturn:
    detail = f"{what} should be {wanted}, not {kind_of(actual)}."
    fail(f"{what} should be {wanted}.", detail=detail, mistake=mistake)
