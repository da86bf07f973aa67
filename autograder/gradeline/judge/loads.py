"""The workers that hold one submission. Each way of loading it waits until it is needed."""

from collections.abc import Callable

from gradeline.core.errors import Unreadable
from gradeline.core.spec import Exercise
from gradeline.judge.connection import Connection
from gradeline.protocol.messages import Answer, Loaded, Loading


class Loads:
    def __init__(self, launch: Callable[[Loading], Connection], sliced: Connection) -> None:
        self._launch = launch
        self._shared = {(Loading.SLICED, False): sliced}
        self._spares: dict[Loading, Connection] = {}
        self._all = [sliced]
        self._unloadable: dict[Loading, Unreadable] = {}
        self.first: dict[Loading, Loaded] = {Loading.SLICED: sliced.loaded}

    def fresh(self, loading: Loading) -> Connection:
        """Raises Unreadable if the file cannot be loaded in this way."""
        if loading in self._unloadable:
            raise self._unloadable[loading]
        try:
            connection = self._launch(loading)
        except Unreadable as problem:
            self._unloadable[loading] = problem
            raise
        self.first.setdefault(loading, connection.loaded)
        self._all.append(connection)
        return connection

    def shared(self, exercise: Exercise, loading: Loading) -> Connection:
        key = _key(exercise, loading)
        if key not in self._shared or not self._shared[key].can_grade(exercise.id):
            self.discard(exercise, loading)
            self._shared[key] = self.fresh(loading)
        return self._shared[key]

    def spare(self, exercise: Exercise, loading: Loading, *, is_alone: bool) -> Connection:
        """For second tries. With `is_alone`, one that has served no other exercise."""
        if kept := self._spares.pop(loading, None):
            is_crowded = is_alone and kept.has_served_others(exercise.id)
            if is_crowded or not kept.can_grade(exercise.id):
                kept.close()
        self._spares[loading] = kept if kept and kept.is_alive else self.fresh(loading)
        return self._spares[loading]

    def discard(self, exercise: Exercise, loading: Loading) -> None:
        """The next use of that shared worker gets a new one."""
        if connection := self._shared.get(_key(exercise, loading)):
            connection.close()

    def answer(self, exercise: Exercise, loading: Loading) -> Answer:
        try:
            if loading not in self.first:
                self.shared(exercise, loading)
        except Unreadable as problem:
            return Answer("broken", str(problem))
        return self.first[loading].answers[exercise.id]

    def usual_loading(self, exercise: Exercise) -> Loading:
        """A computed variable is taken as written, and repaired only if it has no value there."""
        if exercise.is_callable or not self.answer(exercise, Loading.SLICED).may_need_skipped:
            return Loading.SLICED
        answer = self.answer(exercise, Loading.AS_WRITTEN)
        has_no_value = answer.state != "ready"
        return Loading.REPAIRED if has_no_value and answer.repairs_matter else Loading.AS_WRITTEN

    def other_loadings(self, exercise: Exercise, *, relays: bool) -> list[Loading]:
        """Those in which an answer may do better than in its usual one, the most telling last.

        If it `relays` calls to the reference, that too was only a slice.
        """
        if not exercise.is_callable:
            is_as_written = self.usual_loading(exercise) is Loading.AS_WRITTEN
            is_out_of_order = (
                is_as_written and self.answer(exercise, Loading.AS_WRITTEN).repairs_matter
            )
            return [Loading.REPAIRED] * is_out_of_order
        was_repaired = self.answer(exercise, Loading.SLICED).repairs_matter
        if self.first[Loading.SLICED].is_whole:
            return [Loading.AS_WRITTEN] * (was_repaired or relays)
        return [Loading.AS_WRITTEN, *[Loading.REPAIRED] * was_repaired]

    def close(self) -> None:
        for connection in self._all:
            connection.close()


def _key(exercise: Exercise, loading: Loading) -> tuple[Loading, bool]:
    """Computed variables get a worker of their own, where no call of a function changes them."""
    return loading, not exercise.is_callable and loading is not Loading.SLICED
