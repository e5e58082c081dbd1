"""Progress bars for long work, shown in a terminal or a notebook."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1.0


def in_terminal() -> bool:
    """Tell whether a person is watching standard error. A Jupyter kernel's has a `pub_thread`."""
    return sys.stderr is not None and (sys.stderr.isatty() or hasattr(sys.stderr, "pub_thread"))


@contextmanager
def progress(task: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the finished share of the task, from 0 to 1."""
    if not in_terminal() or threading.current_thread() is not threading.main_thread():
        yield lambda share: None
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(
        desc=task, total=1.0, delay=_QUIET_SECONDS, leave=False, miniters=0, bar_format=layout
    ) as bar:

        def report(share: float) -> None:
            bar.update(max(0.0, min(share, 0.999) - bar.n))

        yield report
