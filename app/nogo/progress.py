"""Progress bars and log messages, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console


class Progress:
    """Shows bars on a terminal, and otherwise logs one line for each step."""

    def __init__(self, *, quiet: bool = False) -> None:
        self._console = Console(
            stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False
        )

    def log_message(self, text: str) -> None:
        self._console.print(text, soft_wrap=True)

    @contextmanager
    def track_step(self, name: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        """Yield a function that advances the bar by its argument, out of `total`."""
        if not self._console.is_terminal:
            self.log_message(name)
            yield lambda increment: None
            return
        with progress.Progress(
            progress.TextColumn("{task.description:<40}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=self._console,
            refresh_per_second=4,
        ) as bars:
            task = bars.add_task(name, total=total)
            yield lambda increment: bars.advance(task, increment)
            bars.update(task, total=1, completed=1)
