"""Shows how far a long call has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

Report = Callable[[float], object]
_SECONDS_BETWEEN_LINES = 0.2


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes else f"{rest} s"


class _Line:
    """One line on stderr, which each report overwrites."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._start = self._shown_at = monotonic()
        self._first: tuple[float, float] | None = None
        self._width = 0

    def report(self, done: float) -> None:
        now = monotonic()
        if self._first is None:
            # The time to the first report includes the set-up, so the pace is taken from here on.
            self._first = (now, done)
            self._show(f"{done:.0%}", now)
        elif done > self._first[1] and now - self._shown_at >= _SECONDS_BETWEEN_LINES:
            pace = (now - self._first[0]) / (done - self._first[1])
            self._show(f"{done:.0%}, {_duration(pace * (1 - done))} left", now)

    def _show(self, state: str, now: float) -> None:
        text = f"{self._title}: {state}"
        print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)
        self._width, self._shown_at = len(text), now

    def finish(self) -> None:
        now = monotonic()
        self._show(f"done in {_duration(now - self._start)}", now)

    def close(self) -> None:
        if self._width:
            print(file=sys.stderr)


@contextmanager
def reporting(progress: bool | Report | None, title: str) -> Iterator[Report | None]:
    """What to tell the share that is done: the caller's function, a line on stderr, or nothing."""
    if callable(progress) or not progress:
        yield progress or None
        return
    line = _Line(title)
    try:
        yield line.report
        line.finish()
    finally:
        line.close()
