"""How well calcview uses several threads.

Threads share caches and memory bandwidth, so their gain is held against that of as many separate one-thread processes.
"""

import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from . import calcview, report
from .dataset import Dataset
from .measurement import Job, Load, Rows

HEADER = ["One thread", "Threads gain", "Processes gain", "Share"]
LEGEND = "Share = threads gain / processes gain."

Milliseconds = float | None  # None for a wrong answer.


@dataclass(frozen=True)
class Scaling:
    threaded: list[Milliseconds]  # For each query. The rest is of the first alone.
    alone: Milliseconds
    side_by_side: list[Milliseconds]

    @property
    def is_right(self) -> bool:
        return None not in [*self.threaded, self.alone, *self.side_by_side]

    def cells(self) -> list[str]:
        if not self.is_right or not self.alone or not self.threaded[0]:
            return [report.milliseconds(self.alone), "-", "-", "-"]
        threads_gain = self.alone / self.threaded[0]
        processes_gain = len(self.side_by_side) * self.alone / mean(filter(None, self.side_by_side))
        gains = [threads_gain, processes_gain, threads_gain / processes_gain]
        return [report.milliseconds(self.alone), *map(report.ratio, gains)]


@dataclass(frozen=True)
class Copies:
    """A database for each thread, as processes side by side cannot share one."""

    program: Path
    dataset: Dataset
    expected: dict[str, Rows]
    load: Load
    databases: list[Path]

    def scaling(self, names: list[str], rounds: int, in_a_row: int) -> Scaling:
        """The three set-ups take turns, so that a slow spell of the machine meets all."""
        def times(job: Job, database: Path) -> list[Milliseconds]:
            measured = calcview.measure_stored(self.program, self.dataset, job, database, self.load)
            return list(measured.medians(self.expected).values())

        def one_thread(database: Path) -> Milliseconds:
            return times(Job(names[:1], 1, in_a_row), database)[0]

        first, count = self.databases[0], len(self.databases)
        with ThreadPoolExecutor(count) as pool:
            taken = [[*times(Job(names, count, in_a_row), first), one_thread(first),
                      *pool.map(one_thread, self.databases)] for _ in range(rounds)]
        medians = [median(filter(None, each)) if all(each) else None for each in zip(*taken)]
        return Scaling(medians[:len(names)], medians[len(names)], medians[len(names) + 1:])


@contextmanager
def copies(program: Path, dataset: Dataset, expected: dict[str, Rows], count: int) -> Iterator[Copies]:
    with tempfile.TemporaryDirectory(dir=dataset.folder) as folder:
        databases = [Path(folder) / str(number) for number in range(count)]
        load = calcview.load(program, dataset, count, databases[0])
        for copy in databases[1:]:
            shutil.copytree(databases[0], copy)
        yield Copies(program, dataset, expected, load, databases)
