"""Every feature through C, Python, R and the command line, beside its fastest R peer (docs/speed.md)."""

import csv
import math
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from features import BAYES, BAYES_OPTIONS, BINS, FEATURES, Feature
from harness import BUILD, PEERS, PROGRAM, ROOT, SETS, SHARED, print_table, r_package, timed
from large_library import GRID, simulated
from stan import stan_seconds

TIMERS, PYTHON = ROOT / "bench" / "timers", ROOT / "packaging" / "python.sh"
INSTRUMENT = SHARED / "data" / "instrument"
SCANS = {
    "text": "text/BF_lo_01_soil_cal.0.txt",
    "opus": "opus/617262_1TP_C-1_A5.0",
    "asd": "asd/soil.asd",
    "spc": "spc/csiro_example.spc",
    "jcamp": "jcamp/PE1800.DX",
    "spa": "spa/csiro_example.spa",
    "sp": "sp/csiro_peir.sp",
}
SMALL_LIBRARY = 210
LEAST_RATIO = 2
NEED_PROPERTY = ("train", "validate", "tune-steps", "tune-window")


@dataclass
class Input:
    folder: Path
    library: Path
    new: Path
    lab: Path
    property: str
    is_small: bool

    def filled(self, text: str) -> str:
        return text.format(folder=self.folder, library=self.library)

    def words(self, feature: Feature) -> list[str]:
        words = [self.filled(word) for word in feature.job.split()]
        return words + [f"property={self.property}"] * (words[0] in NEED_PROPERTY)


@dataclass
class Peer:
    in_memory: float
    from_files: float


def link_scans(folder: Path, count: int) -> None:
    for kind, name in SCANS.items():
        (folder / kind).mkdir(parents=True)
        original = Path(shutil.copyfile(INSTRUMENT / name, folder / Path(name).name))
        for number in range(count):
            (folder / kind / f"soil_{number}{original.suffix}").hardlink_to(original)


def as_arguments(options: Sequence[str]) -> list[str]:
    return [f"--{word}" if "=" in word else word for word in options]


def small_input(folder: Path) -> Input:
    """Each scan of a real set counts as a sample. The axis rises, as the peers need."""
    source = SETS / "mir-yamsys"
    given = Input(folder, folder / "library.csv", folder / "new.csv", folder / "lab.csv", "carbon", True)
    link_scans(folder, 20)
    rising = ":".join(GRID.split(":")[i] for i in (1, 0, 2))
    table = timed([PROGRAM, "read", source / "spectra.csv", "--grid", rising, "--digits", 6]).output
    header, *scans = table.splitlines(keepends=True)
    lines = [f"{number}_{scan}" for number, scan in enumerate(scans)]
    given.library.write_text("".join([header, *lines[:SMALL_LIBRARY]]))
    given.new.write_text("".join([header, *lines[SMALL_LIBRARY:]]))
    samples = csv.DictReader((source / "samples.csv").read_text().splitlines())
    carbon = {row["sample_id"]: row["total_carbon_g_kg"] for row in samples}
    ids = [line.partition(",")[0] for line in lines[:SMALL_LIBRARY]]
    given.lab.write_text("sample_id,carbon\n" + "".join(f"{i},{carbon[i.partition('_')[2]]}\n" for i in ids))

    convert = "a <- commandArgs(TRUE); openxlsx::write.xlsx(read.csv(a[1], check.names = FALSE), a[2])"
    timed(["Rscript", "-e", convert, given.library, folder / "table.xlsx"])
    train = [PROGRAM, "train", given.library, "--lab", given.lab, "--property", given.property]
    for name, prior in ("a", "horseshoe:4"), ("b", "normal:2.5"):
        timed([*train, *as_arguments(BAYES_OPTIONS.split()), "--prior", prior, "-o", folder / f"{name}.loam"])
    return given


def large_input(folder: Path) -> Input:
    link_scans(folder, 2000)
    library, new = simulated("library", 10_000), simulated("new", 1000)
    return Input(folder, library.spectra, new.spectra, library.lab, "property_a", False)


def install_packages(folder: Path) -> None:
    """Both on the library in build/, which spares compiling it twice more."""
    timed(["cmake", "-S", ROOT, "-B", BUILD, "-DLOAM_PYTHON=ON"])
    timed(["cmake", "--build", BUILD, "--target", "loam_python", "loamspec"])
    shutil.copytree(ROOT / "python" / "loamspec", folder / "python" / "loamspec")
    shutil.copy(BUILD / "python" / "_core.abi3.so", folder / "python" / "loamspec")
    source = shutil.copytree(ROOT / "r", folder / "source", ignore=shutil.ignore_patterns("tools", "*.o"))
    flags = f"PKG_CPPFLAGS = -I{ROOT / 'include'}\nPKG_LIBS = -L{BUILD} -Wl,-rpath,{BUILD} -lloamspec\n"
    (source / "src" / "Makevars").write_text(flags)
    (folder / "R").mkdir()
    timed(["R", "CMD", "INSTALL", "--no-configure", "--no-help", f"--library={folder / 'R'}", source])


def time_libraries(packages: Path, given: Input, features: Sequence[Feature]) -> list[list[float]]:
    """Seconds through C, Python and R, for each feature."""
    timers: list[list[object]] = [
        [BUILD / "bench" / "time_sweep"],
        ["env", f"PYTHONPATH={packages / 'python'}", PYTHON, "-P", TIMERS / "sweep.py"],
        ["env", f"R_LIBS={packages / 'R'}", "Rscript", TIMERS / "sweep.R"],
    ]
    cases = "".join("\t".join(given.words(feature)) + "\n" for feature in features)
    outputs = [timed([*t, given.library, given.new, given.lab], text=cases).output.split() for t in timers]
    return [list(map(float, seconds)) for seconds in zip(*outputs, strict=True)]


def time_program(given: Input, feature: Feature) -> float:
    """From the start of each process to its end, with all reading and writing."""
    job, *words = given.words(feature)
    command: list[object] = [*{"describe": "info"}.get(job, job).split("-"), *as_arguments(words)]
    if job in ("predict", "draws"):
        command.append(given.new)
    elif all("=" in word for word in words):
        command.append(given.library)
    if job in NEED_PROPERTY:
        command += ["--lab", given.lab]
    out, model = given.folder / "out.csv", given.folder / "model.loam"
    commands = [[*command, "-o", out]]
    if job == "train":
        commands = [[*command, "-o", model], ["predict", model, given.new, "-o", out]]
    return sum(timed([PROGRAM, *c, "--threads", 1], repeats=3 if given.is_small else 1).cpu for c in commands)


def time_stan(given: Input) -> Peer:
    bins = timed([PROGRAM, "preprocess", given.library, "--steps", BINS]).output.splitlines()[1:]
    x = np.array([line.split(",")[1:] for line in bins], float)
    y = np.loadtxt(given.lab, delimiter=",", skiprows=1, usecols=1) / 1000
    seconds = stan_seconds(x / x.std(0, ddof=1), y, 4, given.folder)
    return Peer(seconds, seconds)


def check_agreement(given: Input, feature: Feature, theirs: Path) -> None:
    expected = np.loadtxt(theirs, delimiter=",")
    table = timed(
        [PROGRAM, "preprocess", given.library, *as_arguments(given.words(feature)[1:]), "--digits", 17]
    )
    ours = np.array([line.split(",")[1:] for line in table.output.splitlines()[1 : len(expected) + 1]], float)
    if np.abs(ours - expected).max() > 1e-12 * np.abs(expected).max():
        sys.exit(f"{feature.name} differs from its peer.")


def time_peers(given: Input, features: Sequence[Feature]) -> dict[str, Peer]:
    script = ["Rscript", PEERS / "sweep.R", given.library, given.new, given.lab, given.property, given.folder]
    script += {feature.peer for feature in features}
    output = timed(script, text="".join(given.filled(feature.code) + "\n" for feature in features)).output
    lines = [line.split()[1:] for line in output.splitlines() if line.startswith("seconds ")]
    peers = {}
    for number, (feature, line) in enumerate(zip(features, lines, strict=True), 1):
        work, library, new, writing = map(float, line)
        job = given.words(feature)[0]
        tables = {"read": 0, "compare": 0, "train": library + new, "preprocess": library + writing}
        peers[feature.name] = Peer(work, work + tables.get(job, library))
        if feature.agrees and given.is_small:
            check_agreement(given, feature, given.folder / f"{number}.csv")
    return peers


def figure(value: float) -> str:
    """Two significant digits."""
    return f"{value:.1f}" if value < 9.95 else f"{round(value, 1 - int(math.log10(value))):,.0f}"


def cells(feature: Feature, ours: Sequence[float], peer: Peer | None) -> list[str]:
    """`ours` has C, Python, R and the command line."""
    times = " / ".join(figure(1000 * seconds) for seconds in ours)
    if not peer:
        return [times, "", ""]
    ratios = [peer.in_memory / seconds for seconds in ours[:3]]
    # `read` must write what it reads, which its peers need not.
    ratios += [] if feature.job.startswith("read") else [peer.from_files / ours[3]]
    marked = (f"**{figure(r)}**" if r < LEAST_RATIO else figure(r) for r in ratios)
    return [times, figure(1000 * peer.in_memory), " / ".join(marked)]


def measure(
    packages: Path, given: Input, chosen: Sequence[Feature], lacking: set[str]
) -> dict[str, list[str]]:
    features = [feature for feature in chosen if given.is_small or not feature.small_only]
    peers = time_peers(
        given, [feature for feature in features if feature.code and feature.peer not in lacking]
    )
    if BAYES in features:
        peers[BAYES.name] = time_stan(given)
    return {
        feature.name: cells(feature, [*seconds, time_program(given, feature)], peers.get(feature.name))
        for feature, seconds in zip(features, time_libraries(packages, given, features), strict=True)
    }


def run(folder: Path) -> None:
    features = [feature for feature in FEATURES if os.environ.get("ONLY", "") in feature.name]
    versions = {name: r_package(name) for name in sorted({f.peer for f in features if f.code} - {"base"})}
    lacking = {name for name, version in versions.items() if not version}
    install_packages(folder)
    small, large = (
        measure(folder, prepare(folder / name), features, lacking)
        for name, prepare in (("small", small_input), ("large", large_input))
    )
    columns = ["loamspec, ms", "Peer, ms", "Times faster"]
    print_table(
        "Every feature beside its peer: C / Python / R / command line",
        ["Feature", "Peer", f"Small: {columns[0]}", *columns[1:], f"Large: {columns[0]}", *columns[1:]],
        [
            [
                f.name,
                f.peer + " (will not install)" * (f.peer in lacking),
                *small[f.name],
                *large.get(f.name, [""] * 3),
            ]
            for f in features
        ],
    )
    print("\nThe peers are " + ", ".join(f"{name} {v}" for name, v in versions.items() if v) + ".")
