"""How ranks on this machine divide the CPU time of `predict` and `validate`, on simulated soils."""

import sys
from pathlib import Path

from harness import BUILD, PROGRAM, print_table, timed
from large_library import simulated

MPIRUN = [
    "mpirun",
    "--allow-run-as-root",
    "--oversubscribe",
    "--mca",
    "pml",
    "ob1",
    "--mca",
    "btl",
    "self,vader",
]
RANKS = [1, 2, 4]
RECIPES: dict[str, list[str]] = {"default": [], "preset": ["--preset", "summerauer2021"]}


def seconds_by_rank(folder: Path, ranks: int, words: list[object]) -> list[float]:
    """Each rank runs under GNU time, which writes a file named by the rank."""
    clock = ["sh", "-c", 'exec /usr/bin/time -f "%U %S" -o "$0/cpu$OMPI_COMM_WORLD_RANK" "$@"', folder]
    timed([*MPIRUN, "-n", ranks, *clock, BUILD / "mpi" / "loamspec", *words, "--threads", 1])
    return [sum(map(float, (folder / f"cpu{rank}").read_text().split())) for rank in range(ranks)]


def split(folder: Path, words: list[object]) -> list[str]:
    out, cells, results = folder / "out.json", [], set()
    for ranks in RANKS:
        seconds = seconds_by_rank(folder, ranks, [*words, "--digits", 17, "-o", out])
        cells.append(", ".join(f"{each:.1f}" for each in seconds))
        results.add(out.read_bytes())
    if len(results) > 1:
        sys.exit(f"The output of {words[0]} depends on the number of ranks.")
    return cells


def run(folder: Path) -> None:
    library, new, small = simulated("library", 1_000), simulated("new", 10_000), simulated("new", 1_000)
    model, rows = folder / "model.loam", []
    for name, recipe in RECIPES.items():
        training = [library.spectra, "--lab", library.lab, "--property", "property_a", *recipe]
        timed([PROGRAM, "train", *training, "-o", model])
        jobs: dict[str, list[object]] = {
            "`predict` 10,000 samples": ["predict", model, new.spectra],
            "`validate --folds 8`": ["validate", *training, "--folds", 8],
            "`validate --test` of 1,000": [
                "validate",
                *training,
                "--test",
                small.spectra,
                "--test-lab",
                small.lab,
            ],
        }
        rows += [[job, name, *split(folder, words)] for job, words in jobs.items()]
    header = ["Job", "Method", *(f"`-n {ranks}`" for ranks in RANKS)]
    print_table("CPU seconds of each rank, on a library of 1,000", header, rows)
