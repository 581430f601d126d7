"""What a Partition Local Execution block costs, and how well it uses several threads.

For workloads whose queries come in pairs, QUESTION/block and QUESTION/plain.
"""

from pathlib import Path

from . import duckdb, report, threads
from .dataset import Dataset
from .measurement import Job
from .process import progress
from .workload import Workload, question_of

HEADER = ["Partitions", "Block", "No block", "Block / none", *threads.HEADER]
QUERIES_IN_A_ROW = 8


def applies_to(workload: Workload) -> bool:
    return any(name.endswith("/block") for name in workload.queries)


def _row(question: str, scaling: threads.Scaling) -> list[str]:
    block, plain = scaling.threaded
    costs = [report.milliseconds(block), report.milliseconds(plain), report.ratio(block and plain and block / plain)]
    return [question, *costs, *scaling.cells()]


def compare(program: Path, dataset: Dataset, job: Job) -> bool:
    """True if all answers were right."""
    rows, all_right = [HEADER], True
    with threads.copies(program, dataset, duckdb.expected_answers(dataset), job.threads) as copies:
        for question in dict.fromkeys(map(question_of, job.names)):
            progress(f"running {question}")
            scaling = copies.scaling([f"{question}/block", f"{question}/plain"], job.runs, QUERIES_IN_A_ROW)
            rows.append(_row(question, scaling))
            all_right &= scaling.is_right
    title = f"{dataset.folder.name}, {job.threads} threads: median ms of {job.runs} rounds"
    report.print_table(f"{title}. {threads.LEGEND}", rows)
    return all_right
