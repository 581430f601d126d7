"""Queries that need four times the memory limit, beside DuckDB at the same limit."""

import tempfile
from pathlib import Path

from . import calcview, duckdb, report
from .dataset import Dataset
from .measurement import Job, Measurement
from .process import BenchError, progress

WORKLOAD = "spill"
NEED_OVER_LIMIT = 4
HEADER = ["Query", "Needs MB", "ms", "Limit MB", "Peak MB", "ms at the limit", "DuckDB: peak MB", "DuckDB: ms"]


def _megabytes(size_bytes: int) -> str:
    return f"{size_bytes / 1e6:.0f}"


def _peer(dataset: Dataset, job: Job, limit_bytes: int) -> Measurement | None:
    try:
        return duckdb.measure_within(dataset, job, limit_bytes)
    except BenchError as error:
        progress(f"DuckDB failed: {error}")
        return None


def measure(program: Path, dataset: Dataset, names: list[str], threads: int) -> bool:
    """True if all answers were right. Each run has a process of its own, and reads from disk."""
    expected = duckdb.expected_answers(dataset)
    rows = [HEADER]
    all_right = True
    over = []
    with tempfile.TemporaryDirectory(dir=dataset.folder) as folder:
        load = calcview.load(program, dataset, threads, Path(folder))
        for name in names:
            job = Job([name], threads, 0)
            free = calcview.measure_stored(program, dataset, job, Path(folder), load)
            limit_bytes = free.peak_bytes // NEED_OVER_LIMIT
            limited = calcview.measure_stored(program, dataset, job, Path(folder), load, limit_bytes)
            peer = _peer(dataset, job, limit_bytes)
            times = [run.medians(expected)[name] for run in (free, limited)]
            all_right &= None not in times
            if limited.peak_bytes > limit_bytes:
                over.append(name)
            rows.append([
                name,
                _megabytes(free.peak_bytes),
                report.milliseconds(times[0]),
                _megabytes(limit_bytes),
                _megabytes(limited.peak_bytes),
                report.milliseconds(times[1]),
                _megabytes(peer.peak_bytes) if peer else "-",
                report.milliseconds(peer.medians(expected)[name]) if peer else "failed",
            ])
    report.print_table(f"{dataset.folder.name}, {threads} threads: peak resident memory, and one run", rows)
    if over:
        raise BenchError(f"{', '.join(over)} took more memory than the limit")
    return all_right
