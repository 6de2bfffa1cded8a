"""What the benchmarks share: timing a command, installing a peer, printing a table."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PROGRAM = BUILD / "loamspec"
PEERS = ROOT / "bench" / "peers"
SHARED = ROOT.parent / "shared"
SETS = SHARED / "data" / "sets"
TOOLS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "loamspec"

Command = Sequence[object]


@dataclass
class Timing:
    wall: float
    cpu: float
    peak_mb: float
    output: str


def peer_environment(threads: int) -> dict[str, str]:
    """Equal threads for both sides, and none of the settings that slow a peer's matrix products."""
    environment = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "R_DATATABLE_NUM_THREADS"):
        environment[name] = str(threads)
    environment["R_LIBS"] = str(TOOLS / "R")
    return environment


def timed(command: Command, threads: int = 1, repeats: int = 1, status: int = 0, text: str = "") -> Timing:
    """The quickest of several runs of a command, in bench/, with `text` as its input.

    Pass --threads to loamspec yourself.
    """
    runs = []
    for _ in range(repeats):
        with TemporaryFile("w+") as given, TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
            given.write(text)
            given.seek(0)
            start = time.perf_counter()
            words = [str(word) for word in command]
            process = subprocess.Popen(
                words,
                cwd=ROOT / "bench",
                stdin=given,
                stdout=output,
                stderr=errors,
                env=peer_environment(threads),
            )
            _, ending, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(ending)
            output.seek(0)
            errors.seek(0)
            if process.returncode != status:
                sys.exit(f"{' '.join(words)} failed:\n{errors.read()}")
            runs.append(Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read()))
    return min(runs, key=lambda run: run.wall)


def r_package(name: str) -> str | None:
    """The version of a CRAN package, installed first if need be; None if it will not install."""
    (TOOLS / "R").mkdir(parents=True, exist_ok=True)
    return timed(["Rscript", PEERS / "install.R", name]).output.strip() or None


def timed_with_peak(command: Command) -> Timing:
    """GNU time starts it, as a child of Python would inherit Python's peak of memory."""
    run = timed(["/usr/bin/time", "-f", "%M", "-a", "-o", "/dev/stdout", *command])
    run.peak_mb = int(run.output.split()[-1]) / 1024
    return run


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    lines = [[f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    print(f"\n### {title}\n")
    for line in [header, ["---"] * len(header), *lines]:
        print(f"| {' | '.join(line)} |", flush=True)
