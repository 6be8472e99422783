"""Telling the user how far a run has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cogens import _core


class Progress(NamedTuple):
    """What a `progress` function is given, about ten times a second."""

    fraction: float
    seconds: float
    steps: int


class _Line:
    """Rewritten in place on a terminal or in a notebook. A log gets a new one every ten seconds."""

    def __init__(self) -> None:
        self.in_place = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.shown_at = 0.0

    def __call__(self, progress: Progress) -> None:
        if progress.seconds < self.shown_at + (0.5 if self.in_place else 10):
            return
        self.shown_at = progress.seconds
        left = _core.duration(progress.seconds * (1 / progress.fraction - 1)) if progress.fraction > 0 else "?"
        self.show(f"cogens: {progress.fraction:4.0%}, {left} left")

    def show(self, text: str) -> None:
        print(f"{text:<40}", end="\r" if self.in_place else "\n", file=sys.stderr, flush=True)


@contextmanager
def reporter(progress: bool | Callable[[Progress], object]) -> Iterator[Callable[[float, float, int], object]]:
    """The function that the library calls, for the `progress` argument of a run."""
    line = _Line()

    def report(fraction: float, seconds: float, steps: int) -> None:
        state = Progress(fraction, seconds, steps)
        if callable(progress):
            progress(state)
        elif progress:
            line(state)

    try:
        yield report
    finally:
        if line.in_place and line.shown_at:
            line.show("")
