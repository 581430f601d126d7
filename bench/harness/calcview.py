"""calcview, through its command line: load the CSV files, then query the views."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from statistics import mean

from . import duckdb
from .dataset import Dataset
from .measurement import Execution, Job, Load, Measurement, parse_json
from .process import Finished, run_script, sql_string
from .workload import printed_format

# Every run pays for compiling, as the peers' do.
NO_PLAN_CACHE = "SET 'calcview.plan_cache' = 'off'"


def _run(
    program: Path, options: list[str | Path], job: Job, statements: list[str], into: Path | None = None
) -> Finished:
    common = ["--threads", str(job.threads), "--timing", "--format", into.suffix[1:] if into else "json"]
    return run_script([program, "sql", *options, *common, "-f"], ";\n".join(statements), into=into)


def _imports(dataset: Dataset) -> list[str]:
    return [
        f"IMPORT FROM CSV FILE {sql_string(dataset.csv_folder / table.csv_name)} INTO {table.name}"
        for table in dataset.workload.tables
    ]


def _query(
    program: Path, dataset: Dataset, job: Job, options: list[str | Path], setup: list[str], into: Path | None = None
) -> Finished:
    queries = [dataset.workload.queries[name] for name in job.schedule for _ in range(job.repeats)]
    statements = [NO_PLAN_CACHE, *setup, *queries]
    return _run(program, ["--project", dataset.workload.folder, *options], job, statements, into)


def _times(job: Job, finished: Finished) -> list[float]:
    times = [float(time) for time in re.findall(r"^time: ([\d.]+) ms$", finished.errors, re.MULTILINE)]
    first = len(times) - len(job.schedule) * job.repeats
    return [mean(times[at:at + job.repeats]) for at in range(first, len(times), job.repeats)]


def _executions(job: Job, finished: Finished) -> list[Execution]:
    answers = (parse_json(line)["rows"] for line in finished.output.splitlines())
    return [Execution(time, list(chain(*islice(answers, job.repeats)))) for time in _times(job, finished)]


def _as_plain_csv(printed: Path) -> bytes:
    """Without headings. Good for values that hold no bracket, quote or word "null"."""
    content = printed.read_bytes()
    if printed.suffix == ".csv":
        return content.replace(content[: content.index(b"\n") + 1], b"")
    heading = content[: content.index(b"[[") + 2]
    return content.replace(heading, b"").replace(b"]]}", b"").replace(b"],[", b"\n").replace(b"null", b"")


def _print(program: Path, dataset: Dataset, job: Job, options: list[str | Path],
           name: str) -> tuple[list[Execution], int]:
    """The format is an option of the command line, so this takes a process of its own, with its own peak of memory."""
    job = replace(job, names=[name])
    words = re.findall(r"\w+", dataset.workload.queries[name])
    loads = [f"LOAD {table.name} ALL" for table in dataset.workload.tables if table.name in words]
    with tempfile.TemporaryDirectory(dir=dataset.folder) as folder:
        printed = Path(folder) / name
        finished = _query(program, dataset, job, options, loads, printed)
        times = _times(job, finished)
        printed.write_bytes(_as_plain_csv(printed))
        checksum = duckdb.checksum_of_file(dataset, name, printed, len(times) * job.repeats)
    return [Execution(time, checksum * job.repeats) for time in times], finished.peak_bytes


def load(program: Path, dataset: Dataset, threads: int, folder: Path, redefine: Callable[[str], str] = str) -> Load:
    """One process loads a database on disk, and another builds its indexes. `redefine` may change each table."""
    workload, job = dataset.workload, Job([], threads, 0)
    creations = [f"CREATE {redefine(path.read_text())}" for path in sorted(workload.folder.glob("tables/*.hdbtable"))]
    loaded = _run(program, ["--db", folder], job, creations + _imports(dataset))
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    index_seconds = _run(program, ["--db", folder], job, workload.indexes).seconds if workload.indexes else None
    if workload.setup:
        _run(program, ["--db", folder], job, workload.setup)
    return Load(loaded.seconds, size, index_seconds, loaded.peak_bytes)


def measure_stored(
    program: Path, dataset: Dataset, job: Job, folder: Path, loaded: Load, limit_bytes: int | None = None
) -> Measurement:
    limit = ["--memory-limit", str(limit_bytes)] if limit_bytes else []
    plain = replace(job, names=[name for name in job.names if not printed_format(name)])
    finished = _query(program, dataset, plain, ["--db", folder, *limit], [])
    others = iter(_executions(plain, finished))
    printed = {name: _print(program, dataset, job, ["--db", folder], name)
               for name in filter(printed_format, job.names)}
    prints = {name: iter(executions) for name, (executions, _) in printed.items()}
    peak_bytes = max([finished.peak_bytes, *(peak for _, peak in printed.values())])
    return Measurement(job, [next(prints.get(name, others)) for name in job.schedule], loaded, peak_bytes)


def measure_served(program: Path, dataset: Dataset, job: Job, address: str) -> Measurement:
    """On a server that has the workload's project. The password is in CALCVIEW_PASSWORD."""
    statements = [NO_PLAN_CACHE, *(dataset.workload.queries[name] for name in job.schedule)]
    finished = run_script([program, "sql", "--connect", address, "--timing", "--format", "json", "-f"],
                          ";\n".join(statements))
    return Measurement(job, _executions(job, finished), Load(0, 0), finished.peak_bytes)


def measure(program: Path, dataset: Dataset, job: Job) -> Measurement:
    with tempfile.TemporaryDirectory(dir=dataset.folder) as folder:
        return measure_stored(program, dataset, job, Path(folder), load(program, dataset, job.threads, Path(folder)))
