"""Every feature that the sweep times: loamspec's job, and the same work as R code for peers/sweep.R."""

from dataclasses import dataclass

GRID = "resample:4000:600:16"
SNV, DERIVATIVE = f"{GRID},snv", f"{GRID},savgol:2:2:17,msc"
BINS = "bin:400"


@dataclass
class Feature:
    name: str
    # A job of loamspec/call.h, its files and its options. {folder} holds the files, and a `property` is added
    # where the job needs one.
    job: str
    peer: str = "no peer"
    code: str = ""
    agrees: bool = False  # The peer gives the same spectra, which is checked.
    small_only: bool = False  # The large input would take minutes.


def step(
    chain: str, code: str = "", peer: str = "prospectr", agrees: bool = True, part: int = 1000
) -> Feature:
    on_part = f"on_part(x, {part}, function(x) {code})"
    job = f"preprocess steps={chain}"
    return Feature(f"`{chain}`", job, peer, on_part, agrees) if code else Feature(f"`{chain}`", job)


def reader(name: str, kind: str, peer: str = "no peer", code: str = "") -> Feature:
    return Feature(
        f"Read {name}", f"read {{folder}}/{kind}", peer, code.replace("FILES", f"'{{folder}}/{kind}'")
    )


def distance(name: str, method: str) -> Feature:
    options = f"method=local steps={SNV} distance={name} k=20 components=1"
    return model(f"Neighbours by `{name}`", options, "resemble", SNV, f"nearest(known, unknown, {method})")


def selection(method: str, code: str) -> Feature:
    job = f"select n=50 method={method} steps={SNV}"
    return Feature(f"`select --method {method}`", job, "prospectr", treated(SNV, code))


def treated(chain: str, code: str) -> str:
    """Code that sees the library and the new spectra after the chain, as `known` and `unknown`."""
    new = f", unknown = treated('{chain}', 'new')" * ("unknown" in code)
    return f"with(list(known = treated('{chain}'){new}), {code})"


def model(name: str, options: str, peer: str, chain: str, code: str) -> Feature:
    return Feature(name, f"train {options}", peer, treated(chain, code))


def published(count: int, settings: str) -> str:
    return f"on_part(unknown, {count}, function(some) published_mbl(known, y, some, {settings}))"


WHOLE = 10**6
READERS = [
    Feature("Read CSV", "read {library}", "data.table", "fread('{library}')"),
    Feature(
        "Read XLSX",
        "read {folder}/table.xlsx",
        "readxl",
        "readxl::read_xlsx('{folder}/table.xlsx')",
        small_only=True,
    ),
    reader("a text file per scan", "text", "data.table", "each_file(FILES, fread, 200)"),
    reader(
        "OPUS",
        "opus",
        "opusreader2",
        "each_file(FILES, function(f) opusreader2::read_opus(f, data_only = TRUE))",
    ),
    reader("ASD", "asd", "prospectr", "each_file(FILES, readASD)"),
    reader("SPC", "spc", "hyperSpec", "each_file(FILES, hyperSpec::read.spc)"),
    reader("JCAMP-DX", "jcamp", "readJDX", "each_file(FILES, readJDX::readJDX, 3)"),
    reader("SPA", "spa", "OpenSpecy", "each_file(FILES, OpenSpecy::read_spa)"),
    reader("PerkinElmer", "sp"),
    Feature("`info`", "describe {library}"),
]
STEPS = [
    step("resample:610:3990:7.3", "resample(x, axis, seq(610, 3990, 7.3))"),
    step("resample:601:3999:2:linear", "resample(x, axis, seq(601, 3999, 2), 'linear')"),
    step("crop:700:3800", "x[, axis >= 700 & axis <= 3800]", "base", part=WHOLE),
    step("cut:2270:2390", "x[, axis < 2270 | axis > 2390]", "base", part=WHOLE),
    step("savgol:1:2:11", "savitzkyGolay(x, 1, 2, 11)", part=WHOLE),
    step("moving-average:11", "movav(x, 11)", part=WHOLE),
    step("gap-segment:2:5:3", "gapDer(x, 2, 5, 3)", part=WHOLE),
    step("snv", "standardNormalVariate(x)", part=WHOLE),
    step("msc", "msc(x)", part=WHOLE),
    step("snv,detrend:2", "detrend(x, axis, 2)", part=WHOLE),
    step("continuum:reflectance", "continuumRemoval(x, axis, 'R')"),
    step("splice:1000:1830", "spliceCorrection(x, axis, c(1000, 1830))", part=500),
    step("rubberband", "baseline(x, axis)", agrees=False),
    step("normalise", "x / rowSums(x)", "base", part=WHOLE),
    step("bin:20", "binning(x, bin.size = 10)", agrees=False),
    step("contrast"),
    Feature("`peaks`", "peaks preset=teickner2022"),
    Feature("`check`", "check"),
]
DISTANCES = [
    distance("moving-correlation:71", "diss_correlation(ws = 71, center = TRUE, scale = TRUE)"),
    distance("correlation", "diss_correlation(center = TRUE, scale = TRUE)"),
    distance("euclidean", "diss_euclidean()"),
    distance("cosine", "diss_cosine()"),
    distance("pca:15", "diss_pca(ncomp_fixed(15))"),
    distance("pls:15", "diss_pls(ncomp_fixed(15))"),
]
STUDIES = [
    selection("k-means", "naes(known, 50, pc = 0.99)"),
    selection("kennard-stone", "on_part(known, 2000, function(some) kenStone(some, 50, 'euclid'), 2)"),
    selection("duplex", "on_part(known, 2000, function(some) duplex(some, 50, 'euclid'), 2)"),
    Feature(
        "`explore`",
        f"explore steps={SNV}",
        "resemble",
        treated(SNV, "ortho_projection(known, ncomp = ncomp_fixed(10))"),
    ),
    Feature(
        "`validate --method pls`, 5 folds",
        f"validate method=pls steps={SNV} folds=5",
        "pls",
        treated(SNV, "validated_pls(known)"),
    ),
    Feature(
        "`tune steps`, 2 chains",
        f"tune-steps first={GRID} candidate=snv candidate=savgol:1:2:11,msc",
        "pls",
        f"rank_chains('{GRID}', c('snv', 'savgol:1:2:11,msc'))",
    ),
    Feature(
        "`tune window`, 2 windows",
        f"tune-window steps={DERIVATIVE} windows=41,71",
        "resemble",
        treated(DERIVATIVE, "on_part(known, 1500, function(some) rank_windows(some, c(41, 71)), 2)"),
    ),
]
PRESET = "preset=summerauer2021"
METHODS = [
    model("`--method pls`", f"method=pls steps={SNV}", "pls", SNV, "global_pls(known, y, unknown)"),
    model(
        "`--method local`, 6 sizes",
        f"{PRESET} k=100:200:20",
        "resemble",
        DERIVATIVE,
        published(100, "seq(100, 200, 20)"),
    ),
    model(
        "The same, modified PLS",
        f"{PRESET} k=100:200:20 pls=modified",
        "resemble",
        DERIVATIVE,
        published(50, "seq(100, 200, 20), method = 'mpls'"),
    ),
    model(
        "The same, one size",
        f"{PRESET} k=100 components=5:15",
        "lwpls",
        DERIVATIVE,
        "predict(lwpls::lwpls_fit(known, y, num_comp = 15, neighbors = 100), unknown)",
    ),
    model(
        "The default method",
        "",
        "resemble",
        "resample:4000:600:8,snv,savgol:1:2:7",
        "usual_mbl(known, y, unknown)",
    ),
    Feature(
        "`--method line`",
        f"train method=line steps={BINS}",
        "stats",
        "best_line(binning(x, bins = 9), binning(new, bins = 9))",
    ),
]
BAYES_OPTIONS = f"method=bayes steps={BINS} family=beta bounds=0:1000 prior=horseshoe:4 no-refit=true"
BAYES = Feature("`--method bayes`", f"train {BAYES_OPTIONS}", "CmdStan", small_only=True)
SAVED_MODELS = [
    Feature(
        "`compare`", "compare {folder}/a.loam {folder}/b.loam", "loo", "compare_by_loo()", small_only=True
    ),
    Feature("`draws`", "draws {folder}/a.loam", small_only=True),
    Feature("`predict builtin:peat`", "predict builtin:peat"),
]
FEATURES = [*READERS, *STEPS, *DISTANCES, *STUDIES, *METHODS, BAYES, *SAVED_MODELS]
