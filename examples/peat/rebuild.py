"""Trains the built-in peat models again and packs them into src/model/builtin/peat.bin.

    python3 examples/peat/rebuild.py build/loamspec

Build again afterwards. src/model/builtin/builtin.c reads the pack and explains its layout.
"""

import csv
import gzip
import sqlite3
import subprocess
import sys
import tempfile
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

HERE = Path(__file__).resolve().parent
PACK = HERE.parents[1] / "src" / "model" / "builtin" / "peat.bin"
LAB_COLUMNS = ["holocellulose", "klason_lignin", "exclude_holocellulose", "exclude_klason_lignin"]
RECIPE = "--preset teickner2022 --draws 500 --thin 16"
CONDITIONS = {"holocellulose": "", "klason_lignin": "--where exclude_klason_lignin=0"}
AFTER_SLOPES = 4  # The intercept, tau, c and phi.
SLOPE_PLACES = 3  # Small beside any slope's posterior sd.


def entry(name: str, content: bytes) -> bytes:
    packed = zlib.compress(content, 9)
    return f"{name} {len(content)} {len(packed)}\n".encode() + packed


def matrix_entry(name: str, matrix: ArrayLike, coarse_rows: int = 0) -> bytes:
    """Each row keeps nine decimal places, or as many as fit."""
    values = np.asarray(matrix, float)
    places = 8 - np.floor(np.log10(np.maximum(0.1, abs(values).max(1, keepdims=True))))
    places[:coarse_rows] = SLOPE_PLACES
    integers = np.append(values.shape[1], np.hstack([places, np.round(values * 10**places)])).astype("<i4")
    return entry(name, ((integers << 1) ^ (integers >> 31)).view(np.uint8).reshape(-1, 4).T.tobytes())


def library_entries() -> bytes:
    with gzip.open(HERE / "library.csv.gz", "rt") as file:
        scans = list(csv.reader(file))[1:]
    lab = {row["sample_id"]: row for row in csv.DictReader((HERE / "lab.csv").read_text().splitlines())}
    ids = [scan[0] for scan in scans]
    return (
        entry("ids", ",".join(ids).encode())
        + matrix_entry("spectra", [scan[1:] for scan in scans])
        + matrix_entry("lab", [[lab[sample][column] for sample in ids] for column in LAB_COLUMNS])
    )


def read_matrices(model: Path) -> dict[str, np.ndarray]:
    with closing(sqlite3.connect(model)) as database:
        shapes = database.execute(
            "SELECT name, row_count, column_count FROM matrix ORDER BY rowid"
        ).fetchall()
        chunks = database.execute("SELECT data FROM chunk ORDER BY number").fetchall()
    values = np.frombuffer(b"".join(data for (data,) in chunks), "<f8")
    parts = np.split(values, np.cumsum([rows * columns for _, rows, columns in shapes])[:-1])
    return {
        name: part.reshape(rows, columns) for (name, rows, columns), part in zip(shapes, parts, strict=True)
    }


def posterior_entries(program: str, content: str, model: Path) -> bytes:
    inputs = [str(HERE / "library.csv.gz"), "--lab", str(HERE / "lab.csv"), "--property", content]
    subprocess.run(
        [program, "train", *inputs, *RECIPE.split(), *CONDITIONS[content].split(), "-o", model], check=True
    )
    entries, matrices = b"", read_matrices(model)
    for name in ("draws", "convergence", "leave_one_out", "sampling"):
        values = matrices[f"part1/fit1/{name}"]
        entries += matrix_entry(
            f"{content}/{name}", values, len(values) - AFTER_SLOPES if name == "draws" else 0
        )
    return entries


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        posteriors = [
            posterior_entries(sys.argv[1], name, Path(folder) / "model.loam") for name in CONDITIONS
        ]
    PACK.write_bytes(library_entries() + b"".join(posteriors))
