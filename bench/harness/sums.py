"""The rate of grouped sums over all rows of `pagecounts`."""

import shutil
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from . import calcview, duckdb, report, threads
from .dataset import Dataset
from .measurement import Job
from .workload import read_queries

WORKLOAD = "pagecounts"
# Processes side by side must spend most of their time at the same query.
QUERIES_IN_A_ROW = 20


def measure(program: Path, pagecounts: Dataset, thread_count: int, runs: int) -> bool:
    """True if all answers were right."""
    workload = replace(pagecounts.workload, queries=read_queries(pagecounts.workload.folder / "sums.sql"))
    dataset = replace(pagecounts, workload=workload)
    expected = duckdb.expected_answers(dataset, "expected-sums")
    row_count = int(duckdb.kept_answers(dataset, "rows", ["SELECT count(*) FROM PAGECOUNTS"])[0][0][0] or 0)
    rows = [["Sum by", "All threads", "Billion rows a second for each", *threads.HEADER]]
    all_right = True
    with tempfile.TemporaryDirectory(dir=dataset.folder) as folder, ThreadPoolExecutor(thread_count) as pool:
        databases = [Path(folder) / str(number) for number in range(thread_count)]
        load = calcview.load(program, dataset, thread_count, databases[0])
        for copy in databases[1:]:
            shutil.copytree(databases[0], copy)

        def median(name: str, using: int, database: Path) -> float | None:
            job = Job([name], using, QUERIES_IN_A_ROW)
            return calcview.measure_stored(program, dataset, job, database, load).medians(expected)[name]

        def one_round(name: str) -> list[float | None]:
            """The three set-ups take turns, so that a slow spell of the machine meets all."""
            return [median(name, thread_count, databases[0]), median(name, 1, databases[0]),
                    *pool.map(median, [name] * thread_count, [1] * thread_count, databases)]

        for name in workload.queries:
            rounds = [one_round(name) for _ in range(runs)]
            threaded, alone, *side_by_side = (
                statistics.median(filter(None, times)) if all(times) else None for times in zip(*rounds))
            rate = row_count / threaded / thread_count / 1e6 if threaded else None
            gains = threads.cells(threaded, alone, side_by_side)
            rows.append([name, report.milliseconds(threaded), report.ratio(rate), *gains])
            all_right &= None not in [threaded, alone, *side_by_side]
    title = f"{dataset.folder.name}, {row_count:,} rows, {thread_count} threads: median ms of {runs} rounds"
    report.print_table(f"{title}. {threads.LEGEND}", rows)
    return all_right
