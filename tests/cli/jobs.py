"""Every command that writes, with all of its outputs, and every method: for trying a fault on each."""

import os
import re
import subprocess

import instrument_files as make
import numpy as np
import pytest
from support import BUILD, PROGRAM, loamspec, simulated_soils, write_spectra, write_table

# Inputs start with @ and outputs with >.
KNOWN = "@scans.csv --lab @lab.csv --property carbon,clay"
PAGE = "--report >page.html"
QUICK_BAYES = "--method bayes --steps bin:400 --chains 2 --draws 100 --keep-unconverged"
RECIPES = {
    "auto": "",
    "local": "--method local --k 10,20 --distance pca --group site",
    "pls": "--method pls --steps savgol:1:2:5,msc",
    "bayes": QUICK_BAYES,
    "line": "--method line",
}
JOBS = {
    **{f"train {method}": f"train {KNOWN} {recipe} -o >m.loam" for method, recipe in RECIPES.items()},
    "train report": f"train {KNOWN} {RECIPES['pls']} -o >m.loam {PAGE}",
    "train extend": "train --extend @pls.loam @new.csv --lab @new_lab.csv --folds 2 -o >m.loam",
    **{f"predict {method}": f"predict @{method}.loam @new.csv --wide -o >out.csv" for method in RECIPES},
    "predict spiked": "predict @auto.loam @new.csv --spike @spikes.csv -o >out.json.gz",
    "predict sides": "predict @local.loam @new.csv --spike @spikes.csv --at-once 4 -o >out.csv "
    "--neighbours >near.csv --validation >sizes.csv",
    "predict report": f"predict @local.loam @new.csv -o >out.csv --neighbours >near.csv {PAGE}",
    "predict builtin": "predict builtin:peat @new.csv -o >out.csv",
    "validate": f"validate {KNOWN} --method pls --folds 2 --group site -o >out.csv --predictions >held.csv "
    f"--by-group >groups.csv {PAGE}",
    "validate regions": f"validate {KNOWN} --method local --k 10 --distance pls --regions site --spikes 2 "
    "-o >out.csv",
    "tune steps": f"tune steps {KNOWN} --candidate snv --candidate msc --new @new.csv -o >out.csv {PAGE}",
    "tune window": f"tune window {KNOWN} -o >out.csv",
    "select": f"select @scans.csv --n 4 -o >out.csv {PAGE}",
    "select duplex": "select @scans.csv --n 4 --method duplex -o >out.csv",
    "explore": "explore @scans.csv @new.csv -o >out.csv --variance >v.csv --loadings >l.csv --means >m.csv "
    + PAGE,
    "check": f"check @scans.csv -o >out.csv --scans >scans.csv {PAGE}",
    "peaks": f"peaks @new.csv -o >out.csv --flags >flags.csv {PAGE}",
    "compare": f"compare @bayes.loam -o >out.csv --pointwise >points.csv {PAGE}",
    "draws": "draws @bayes.loam @new.csv -o >out.csv",
    "preprocess": "preprocess @scans.csv --steps resample:3900:700:8,rubberband,snv -o >out.json",
    "read": "read @scans.csv @new.csv --average -o >out.csv.gz",
    "read folder": "read @folder --id-pattern ^([^.]+) -o >out.csv",
    "info": "info @local.loam -o >out.json",
}
EARLIER = b"earlier results"


def preloading(name):
    """The environment that loads tests/faults/NAME.c into the program."""
    library = BUILD / "tests" / f"lib{name}.so"
    if not library.exists():
        pytest.skip("sanitizers and emulators stand between the program and the system")
    return {"LD_PRELOAD": str(library)}


def write_inputs(folder, known, new):
    """Simulated inputs of every job, with this many soils in the library and to predict."""
    ids, axis, values, amounts = simulated_soils(known + new)
    write_spectra(folder / "scans.csv", ids[:known], axis, values[:known])
    write_spectra(folder / "new.csv", ids[known:], axis, values[known:])
    header = ["sample_id", "carbon", "clay", "site"]
    sheet = [[name, *amounts[i, :2], f"Höhe {i % 3}"] for i, name in enumerate(ids)]
    for name, part in (("lab", sheet[:known]), ("new_lab", sheet[known:]), ("spikes", sheet[-2:])):
        write_table(folder / f"{name}.csv", header, part)
    table = [["id", *axis.tolist()], ["Zürich Höhe", *values[0].tolist()]]
    files = {
        "a.0": make.opus(axis, {make.ABSORBANCE: values[1]}),
        "b.spc": make.spc(axis, [values[2]]),
        "c.spa": make.spa(axis, values[3]),
        "d.sp": make.perkin_elmer(axis, values[4]),
        "e.jdx": make.jcamp(axis, np.round(values[5] * 1e4).astype(int).tolist(), "dif"),
        "f.xlsx": make.xlsx({"scans": table}),
        "g.csv": "".join(",".join(map(str, row)) + "\n" for row in table).encode("cp1252"),
    }
    (folder / "folder").mkdir()
    for name, contents in files.items():
        (folder / "folder" / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    for method in RECIPES:
        words = JOBS[f"train {method}"].replace("@", "").replace(">m.", f"{method}.")
        loamspec(*words.split(), cwd=folder)
    return folder


class Job:
    """A command that writes into a folder of its own, where its outputs exist already."""

    def __init__(self, command, inputs, folder):
        self.words = [word.lstrip(">").replace("@", f"{inputs}/") for word in command.split()]
        self.earlier = {word[1:]: EARLIER for word in command.split() if word[0] == ">"}
        self.folder = folder / "outputs"
        self.folder.mkdir()

    def files(self):
        undated = re.compile(rb'"\d{4}-\d\d-\d\d \d\d:\d\d"')
        found = {path.name: path.read_bytes() for path in self.folder.iterdir()}
        return {name: undated.sub(b"", data) if ".html" in name else data for name, data in found.items()}

    def run(self, *options, settings=None, **keywords):
        for name, contents in self.earlier.items():
            (self.folder / name).unlink(missing_ok=True)
            (self.folder / name).write_bytes(contents)
        environment = {**os.environ, "TMPDIR": str(self.folder)}
        environment.update({name: str(value) for name, value in (settings or {}).items()})
        keywords = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300, **keywords}
        words = [PROGRAM, *self.words, *map(str, options)]
        return subprocess.run(words, cwd=self.folder, env=environment, errors="replace", **keywords)

    def right_files(self, *options):
        done = self.run(*options)
        assert done.returncode == 0, done.stderr
        files = self.files()
        assert files.keys() == self.earlier.keys() and EARLIER not in files.values()
        return files
