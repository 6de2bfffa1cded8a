"""Local PLS beside resemble and lwpls: LUCAS predicts NEON's carbon, from the CSV files."""

from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, PEERS, PROGRAM, SETS, print_table, r_package, timed

LIBRARY = SETS / "mir-lucas-woodwell" / "spectra.csv"
LAB = SETS / "mir-lucas-woodwell" / "samples.csv"
NEW = SETS / "mir-neon-woodwell" / "spectra.csv"
NEW_COUNT = 333
PROPERTY = "organic_carbon_g_kg"


@dataclass
class Work:
    name: str
    spacing: float = 16
    k: str = "150:500:10"
    components: str = "5:30"
    modified: bool = False
    peer_samples: int = NEW_COUNT  # Where the peer is very slow it gets the first few, and is scaled up.

    @property
    def steps(self) -> str:
        return f"resample:4000:600:{self.spacing},savgol:2:2:17,msc"


RECIPE = Work("The published recipe, 197 bands")
ONE_SIZE = Work("One k of 100, 15 components", k="100", components="5:15")
WORKS = [
    RECIPE,
    Work("The same at 700 bands", spacing=4.75, peer_samples=16),
    Work("The same at 1,700 bands", spacing=1.982, peer_samples=8),
    Work("The recipe with modified PLS", modified=True, peer_samples=16),
    ONE_SIZE,
]


def ours(
    work: Work, folder: Path, threads: int = 1, kernels: str = "", extra: str = "", repeats: int = 5
) -> float:
    """Both commands, from the start of each process to its end."""
    program = ["env", f"LOAMSPEC_KERNELS={kernels}", PROGRAM] if kernels else [PROGRAM]
    model, common = folder / "lucas.loam", ["--threads", threads, "--quiet"]
    recipe = ["--preset", "summerauer2021", "--k", work.k, "--components", work.components]
    recipe += ["--steps", work.steps]
    recipe += ["--pls", "modified" if work.modified else "standard"]
    train = [*program, "train", LIBRARY, "--lab", LAB, "--property", PROPERTY, *recipe, *common, "-o", model]
    predict = [*program, "predict", model, NEW, *extra.split(), *common, "-o", folder / "neon.csv"]
    return sum(timed(command, threads, repeats).wall for command in (train, predict))


@dataclass
class PeerSeconds:
    starting: float  # R itself and its packages.
    reading: float  # With the pretreatment.
    working: float

    @property
    def from_files(self) -> float:
        return self.reading + self.working


def peer(method: str, work: Work, folder: Path) -> PeerSeconds:
    part = folder / "part.csv"
    part.write_text("".join(NEW.read_text().splitlines(keepends=True)[: work.peer_samples + 1]))
    script = ["Rscript", PEERS / "local.R", method, LIBRARY, LAB, part, PROPERTY]
    timing = timed([*script, work.steps, work.k, work.components])
    reading, working = map(float, timing.output.split())
    return PeerSeconds(timing.wall - reading - working, reading, working * NEW_COUNT / work.peer_samples)


def kernel_rates() -> dict[str, dict[str, float]]:
    rates: dict[str, dict[str, float]] = {}
    for line in timed([BUILD / "bench" / "time_kernels"]).output.splitlines():
        kernel, instructions, rate = line.split()
        rates.setdefault(kernel, {})[instructions] = float(rate)
    return rates


def print_kernels(folder: Path, resemble: float) -> None:
    rates = kernel_rates()
    # Without fused multiply-adds the tile that measures the peak is short of registers, and proves nothing.
    peak = {name: rate for name, rate in rates["peak"].items() if name != "baseline"}
    rows: list[list[object]] = [
        [kernel.replace("_", " "), *(f"{rate[name]:.0f} ({rate[name] / peak[name]:.0%})" for name in peak)]
        for kernel, rate in rates.items()
    ]
    print_table("Kernels: GFLOP/s, and share of the peak", ["Kernel", *peak], rows)
    seconds = {name: ours(RECIPE, folder, kernels=name, repeats=3) for name in rates["peak"]}
    rows = [[name, own, resemble / own] for name, own in seconds.items()]
    print_table("The recipe by instruction set", ["Kernels", "loamspec, s", "Times resemble"], rows)


def run(folder: Path) -> None:
    versions = {name: r_package(name) for name in ("prospectr", "resemble", "lwpls")}
    rows: list[list[object]] = []
    times = {}
    for work in WORKS:
        seconds = peer("mpls" if work.modified else "simpls", work, folder)
        theirs, own = (
            seconds.from_files,
            ours(work, folder, repeats=5 if work.spacing == RECIPE.spacing else 1),
        )
        times[work.name] = theirs, own
        samples = "all" if work.peer_samples == NEW_COUNT else work.peer_samples
        rows.append([work.name, samples, theirs, own, theirs / own, (seconds.starting + theirs) / own])
    theirs, own = times[RECIPE.name][0], ours(RECIPE, folder, extra="--best-k-only")
    rows.append(["The recipe with `--best-k-only`", "all", theirs, own, theirs / own, ""])
    header = ["Work", "Samples timed in R", "resemble, s", "loamspec, s", "Times faster", "With R's start-up"]
    print_table(f"One core, beside resemble {versions['resemble']}", header, rows)

    if versions["lwpls"]:
        rows = []
        for work in RECIPE, ONE_SIZE:
            theirs, (resemble, own) = peer("lwpls", work, folder).from_files, times[work.name]
            rows.append([work.name, theirs, own, theirs / own, "lwpls" if theirs < resemble else "resemble"])
        header = ["Work", "lwpls, s", "loamspec, s", "Times faster", "Fastest peer"]
        print_table(
            f"One core, beside lwpls {versions['lwpls']} (as many fits, by its own method)", header, rows
        )
    else:
        print("\nlwpls did not install, so resemble is the only peer.")

    one, two = ours(RECIPE, folder), ours(RECIPE, folder, threads=2)
    print_table("Threads, on the recipe", ["One, s", "Two, s", "Times faster"], [[one, two, one / two]])
    print_kernels(folder, times[RECIPE.name][0])
