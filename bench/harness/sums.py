"""The rate of grouped sums over all rows of `pagecounts`."""

from dataclasses import replace
from pathlib import Path

from . import duckdb, report, threads
from .dataset import Dataset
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
    with threads.copies(program, dataset, expected, thread_count) as copies:
        for name in workload.queries:
            scaling = copies.scaling([name], runs, QUERIES_IN_A_ROW)
            threaded = scaling.threaded[0]
            rate = row_count / threaded / thread_count / 1e6 if threaded else None
            rows.append([name, report.milliseconds(threaded), report.ratio(rate), *scaling.cells()])
            all_right &= scaling.is_right
    title = f"{dataset.folder.name}, {row_count:,} rows, {thread_count} threads: median ms of {runs} rounds"
    report.print_table(f"{title}. {threads.LEGEND}", rows)
    return all_right
