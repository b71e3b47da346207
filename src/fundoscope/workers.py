"""Work spread over the cores, with a progress bar."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Each worker holds a decoded photograph and the network's activations.
MOST_WORKERS = 16


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MOST_WORKERS)


def with_progress(items: Iterable[Item], total: int, description: str) -> Iterable[Item]:
    console = Console(stderr=True)
    hidden = not console.is_terminal
    return track(items, description, total, console=console, transient=True, disable=hidden)


def in_parallel(
    work: Callable[[Item], Outcome], items: Sequence[Item], description: str
) -> Iterable[Outcome]:
    """Map in order, on threads: decoders, OpenCV and ONNX Runtime all release the GIL."""

    def outcomes() -> Iterator[Outcome]:
        workers = cores()
        pending: deque[Future[Outcome]] = deque()
        with ThreadPoolExecutor(workers) as pool:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 3 * workers:  # Bounds memory, and lets Ctrl-C stop at once.
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    return with_progress(outcomes(), len(items), description)
