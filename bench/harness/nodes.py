"""What a second node gains, with each node on one core, against what a second independent process gains."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from . import calcview, duckdb, report, server, threads
from .dataset import Dataset
from .measurement import Job, parse_json
from .process import BenchError, progress, run
from .workload import is_lookup

HEADER = ["Query", "Two nodes", "One node", "Nodes gain", "Processes gain", "Share", "kB moved"]


@dataclass(frozen=True)
class Layout:
    """A workload, with a change to its tables' definitions."""

    name: str
    workload: str
    pattern: str = "^$"
    replacement: str = ""

    def redefine(self, table: str) -> str:
        return re.sub(self.pattern, self.replacement, table, flags=re.DOTALL)


LAYOUTS = [
    Layout("star", "star", r"(COLUMN TABLE LINEORDER.*)", r"\1 PARTITION BY HASH (LO_ORDERKEY) PARTITIONS 2"),
    # The first level places the rows. samples/wikipedia has this order; the next shows what the other costs.
    Layout("pagecounts", "pagecounts", r"PARTITION BY (RANGE.*)SUBPARTITION BY (HASH.*)",
           r"PARTITION BY \2 SUBPARTITION BY \1"),
    Layout("pagecounts-by-month", "pagecounts"),
]


def database_of(program: Path, dataset: Dataset, layout: Layout) -> Path:
    def build(folder: Path) -> None:
        calcview.load(program, dataset, len(os.sched_getaffinity(0)), folder / "db", layout.redefine)

    return dataset.derive(f"nodes-{layout.name}", repr(layout), build).folder / "db"


@contextlib.contextmanager
def _etcd(folder: Path) -> Iterator[str]:
    if not shutil.which("etcd"):
        raise BenchError("etcd is not installed")
    url, peers = (f"http://127.0.0.1:{server.free_port()}" for _ in range(2))
    command = ["etcd", "--data-dir", str(folder), "--listen-client-urls", url, "--advertise-client-urls", url,
               "--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers, "--initial-cluster",
               f"default={peers}"]
    with server.stopping(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, text=True)):
        yield url


@contextlib.contextmanager
def servers(program: Path, dataset: Dataset, layout: Layout) -> Iterator[tuple[list[str], str]]:
    """The addresses of two independent servers, and of the first node of two."""
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        raise BenchError("it takes two processors")
    database = database_of(program, dataset, layout)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=dataset.folder)))

        def serve(core: int, copy: str, *options: str) -> str:
            if not (folder / copy).exists():
                shutil.copytree(database, folder / copy)
            return stack.enter_context(server.serving([
                "taskset", "--cpu-list", str(core), program, "serve", "--threads", "1",
                "--project", dataset.workload.folder, "--db", folder / copy, *options]))

        etcd = stack.enter_context(_etcd(folder / "etcd"))
        separate = [serve(core, f"alone{core}") for core in cores]
        nodes = [serve(core, "shared", "--etcd", etcd, "--node", f"n{core}") for core in cores]
        for path in dataset.workload.folder.glob("tables/*.hdbtable"):
            if "PARTITION" not in layout.redefine(path.read_text()):
                run([program, "sql", "--connect", nodes[0], "-c",
                     f"ALTER TABLE {path.stem} ADD REPLICA AT ALL LOCATIONS"])
        yield separate, nodes[0]


def _bytes_moved(program: Path, address: str, query: str) -> int:
    """With two nodes, all that moves passes the first."""
    count = "SELECT SUM(SENT_SIZE + RECEIVED_SIZE) FROM M_NODES"
    lines = run([program, "sql", "--connect", address, "--format", "json", "-c", count, "-c", query, "-c", count])
    before, _, after = (parse_json(line)["rows"] for line in lines.output.splitlines())
    return int(after[0][0] - before[0][0])


def compare(program: Path, dataset: Dataset, job: Job, separate: list[str], node: str) -> tuple[list[list[str]], bool]:
    """The table's rows, and whether all answers were right."""
    expected = duckdb.expected_answers(dataset)

    def medians(address: str) -> dict[str, float | None]:
        return calcview.measure_served(program, dataset, job, address).medians(expected)

    with ThreadPoolExecutor(len(separate)) as pool:
        side_by_side = list(pool.map(medians, separate))
    alone, together = medians(separate[0]), medians(node)
    rows = [[name, report.milliseconds(together[name]),
             *threads.Scaling([together[name]], alone[name], [each[name] for each in side_by_side]).cells(),
             f"{_bytes_moved(program, node, dataset.workload.queries[name]) / 1000:,.1f}"] for name in job.names]
    all_times = [together, alone, *side_by_side]
    if any(None in times.values() for times in all_times):
        return [HEADER, *rows], False
    means = [geometric_mean(time or 0 for name, time in times.items() if not is_lookup(name)) for times in all_times]
    scaling = threads.Scaling([means[0]], means[1], [*means[2:]])
    total = ["Geometric mean", report.milliseconds(means[0]), *scaling.cells(), ""]
    return [HEADER, *rows, total], True


def measure(program: Path, dataset: Dataset, layout: Layout, runs: int) -> bool:
    """True if all answers were right."""
    job = Job(list(dataset.workload.queries), 1, runs)
    progress(f"starting the servers of {layout.name}")
    with servers(program, dataset, layout) as (separate, node):
        for address in [*separate, node]:  # Loads the columns, so that the independent servers then keep in step.
            calcview.measure_served(program, dataset, Job(job.names, 1, 0), address)
        rows, all_right = compare(program, dataset, job, separate, node)
    report.print_table(f"{layout.name}, {dataset.folder.name}: median ms of {runs} runs. "
                       "Share = nodes gain / processes gain.", rows)
    return all_right
