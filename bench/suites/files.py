"""Reading and writing beside data.table and opusreader2: CPU time on one core, from the page cache."""

import itertools
import shutil
from collections.abc import Sequence
from pathlib import Path

from harness import BUILD, PEERS, PROGRAM, SETS, SHARED, print_table, r_package, timed

INSTRUMENT = SHARED / "data" / "instrument"
LUCAS = SETS / "mir-lucas-woodwell" / "spectra.csv"
MEGABYTE = 1_000_000
OPUS_FILES, PEER_FILES = 5000, 100


def repeated(source: Path, target: Path, megabytes: int) -> Path:
    """The table's rows over and over, under new ids."""
    header, *lines = source.read_text().splitlines(keepends=True)
    with open(target, "w") as table:
        size = table.write(header)
        for number, line in enumerate(itertools.cycle(lines)):
            if size >= megabytes * MEGABYTE:
                break
            size += table.write(f"{number}_{line}")
    return target


def tables(folder: Path) -> None:
    full, large = folder / "full.csv", repeated(LUCAS, folder / "large.csv", 200)
    timed(
        [
            PROGRAM,
            "read",
            SETS / "nir-wallonia" / "spectra.csv",
            "--grid",
            "1101:2497:2",
            "--digits",
            17,
            "-o",
            full,
        ]
    )
    cases = [
        ("LUCAS, 14 MB", LUCAS),
        ("200 MB, 6 digits", large),
        ("100 MB, 17 digits", repeated(full, folder / "digits.csv", 100)),
    ]
    lines = []
    for name, table in cases:
        arguments = [table, folder / "out.csv"]
        ours = timed([BUILD / "bench" / "time_files", *arguments]).output.split()
        theirs = timed(["Rscript", PEERS / "tables.R", *arguments]).output.split()
        pairs = [(float(their), float(our)) for their, our in zip(theirs, ours, strict=True)]
        lines.append([name, *(cell for their, our in pairs for cell in (their, our, their / our))])
    header = [
        "Table",
        "fread, s",
        "Ours, s",
        "Times faster",
        "fwrite, s",
        "Ours, s",
        "Times faster",
    ]
    print_table(f"Tables, beside data.table {r_package('data.table')}", header, lines)

    steps = "resample:4000:600:16,savgol:2:2:17,msc"
    peak = timed([PROGRAM, "preprocess", large, "--steps", steps, "-o", folder / "out.csv"]).peak_mb
    print(f"\nPretreating the 200 MB table with {steps} takes {peak:.0f} MB of memory.")


def opus_line(folder: Path, name: str, originals: Sequence[Path], has_peer: bool) -> list[object]:
    scans = folder / name
    scans.mkdir()
    copies = [Path(shutil.copyfile(path, folder / path.name)) for path in originals]
    for number in range(OPUS_FILES):
        (scans / f"soil_{number // 4}.{number % 4}").hardlink_to(copies[number % len(copies)])
    command = [PROGRAM, "read", scans, "--threads", 1, "-o", folder / "out.csv"]
    ours = timed(command, repeats=3).cpu
    theirs = (
        OPUS_FILES * float(timed(["Rscript", PEERS / "opus.R", scans, PEER_FILES]).output)
        if has_peer
        else "-"
    )
    return [name, theirs, ours, theirs / ours if isinstance(theirs, float) else "-"]


def run(folder: Path) -> None:
    tables(folder)
    version = r_package("opusreader2")
    cases = {
        "Alpha, 37 kB each": sorted((INSTRUMENT / "opus-yamsys-batch" / "spectra").iterdir()),
        "Three instruments, 300 kB each": sorted((INSTRUMENT / "opus").glob("[26]*.0")),
    }
    print_table(
        f"{OPUS_FILES} links to OPUS files, one core; opusreader2 {version} timed on {PEER_FILES} and scaled",
        ["Files", "opusreader2 reads, s", "We read and write a table, s", "Times faster"],
        [opus_line(folder, name, originals, version is not None) for name, originals in cases.items()],
    )
