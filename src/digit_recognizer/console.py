"""Messages and progress bars that reach the user in a terminal, in Jupyter and under papermill."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from tqdm import tqdm

from digit_recognizer.kernel import is_headless


@contextmanager
def _terminal() -> Iterator[TextIO]:
    """papermill keeps a cell's output to itself, but its kernel still has the terminal's stderr."""
    if is_headless() and (descriptor := _kernel_stderr()) is not None:
        with os.fdopen(os.dup(descriptor), "w", errors="replace") as terminal:
            yield terminal
    else:
        yield sys.stderr


def _kernel_stderr() -> int | None:
    for stream in filter(None, (sys.stderr, sys.__stderr__)):
        with suppress(OSError):  # ipykernel's stream has no descriptor on Windows.
            return stream.fileno()
    return None


def say(message: str) -> None:
    print(message, flush=True)
    if is_headless():
        with _terminal() as terminal:
            print(message, file=terminal)


@contextmanager
def progress(label: str, total: int, done: int = 0) -> Iterator[tqdm]:
    layout = "{desc} {percentage:3.0f}%|{bar:25}| {n}/{total} [{elapsed}, {remaining} left]"
    with (
        _terminal() as terminal,
        tqdm(
            desc=label,
            total=total,
            initial=done,
            file=terminal,
            bar_format=layout,
            mininterval=0.5,
            smoothing=0.1,
        ) as bar,
    ):
        yield bar
