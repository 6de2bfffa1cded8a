"""What the tests of reports share: a page of every kind, from simulated soils and the shipped plants."""

import json
import re
from functools import cached_property

import numpy as np
import peat
from support import loamspec, simulated_soils, write_spectra, write_table

MARKUP = "</script><b>x<!--<script>"
FOREIGN, FLAT = "foreign", "empty cup"


def tables(page):
    """The tables in a page, as lists of rows."""
    stored = json.loads(re.search(r'id="tables">(.*?)</script>', page.read_text(), re.DOTALL)[1])

    def cells(column):
        texts = column.get("texts")
        return [texts[cell] if texts and cell is not None else cell for cell in column["cells"]]

    def table(columns):
        names = [column["name"] for column in columns]
        return [dict(zip(names, row, strict=True)) for row in zip(*map(cells, columns), strict=True)]

    return {name: table(columns) for name, columns in stored.items()}


class Reports:
    """Each page is written when it is first asked for, with the command's table beside it as CSV."""

    def __init__(self, folder):
        self.folder = folder
        self.ids, self.axis, self.values, amounts = simulated_soils(90)
        self.ids[0] = MARKUP
        sheet = [
            [name, 40 * a[0], 60 * a[2], [MARKUP, "north", "south"][i % 3], 4 + 4 * a[1], "private"]
            for i, (name, a) in enumerate(zip(self.ids, amounts, strict=True))
        ]
        header = ["sample_id", "carbon_g_kg", "clay_pct", "site", "ph", "owner"]
        self.library = write_spectra(folder / "library.csv", self.ids, self.axis, self.values)
        self.lab = write_table(folder / "lab.csv", header, sheet)
        self.known = [self.library, "--lab", self.lab, "--property", "carbon_g_kg,clay_pct"]

        self.new_ids, _, self.new_values, _ = simulated_soils(30, seed=2)
        self.new_ids[:3] = MARKUP, FOREIGN, FLAT
        self.new_values[1] += 0.8 * np.exp(-(((self.axis - 1300) / 80) ** 2))
        self.new_values[2] = np.random.default_rng(1).normal(1.3, 0.001, self.axis.shape)
        self.new = write_spectra(folder / "new.csv", self.new_ids, self.axis, self.new_values)

    def write(self, name, *words, output="csv", **keywords):
        page = self.folder / f"{name}.html"
        loamspec(*words, "-o", self.folder / f"{name}.{output}", "--report", page, "--quiet", **keywords)
        return page

    @cached_property
    def train(self):
        recipe = ["--method", "local", "--steps", "snv", "--distance", "correlation", "--k", "30,40,50"]
        return self.write("train", "train", *self.known, *recipe, "--group", "site", output="loam")

    @property
    def model(self):
        return self.train.with_suffix(".loam")

    @cached_property
    def predict(self):
        return self.write("predict", "predict", self.model, self.new)

    @cached_property
    def validate(self):
        recipe = ["--method", "local", "--k", "30,40", "--group", "site"]
        held_out = ["--predictions", self.folder / "held_out.csv"]
        return self.write("validate", "validate", *self.known, *recipe, *held_out, "--colour-by", "ph")

    @cached_property
    def regions(self):
        return self.write(
            "regions", "validate", *self.known, "--method", "pls", "--regions", "site", "--spikes", 3
        )

    @cached_property
    def steps(self):
        candidates = ["--candidate", "snv", "--candidate", "savgol:1:2:5", "--candidate", "msc"]
        return self.write("steps", "tune", "steps", *self.known, *candidates, "--new", self.new)

    @cached_property
    def window(self):
        return self.write("window", "tune", "window", *self.known)

    @cached_property
    def select(self):
        return self.write("select", "select", self.library, "--n", 6, "--random", 3)

    @cached_property
    def explore(self):
        return self.write("explore", "explore", self.library, self.new, "--lab", self.lab, "--group", "site")

    @cached_property
    def check(self):
        return self.write("check", "check", self.new)

    @cached_property
    def peaks(self):
        return self.write("peaks", "peaks", peat.LIBRARY, *peat.ABSORBANCE)

    def lignin(self, name, predictors):
        words = [peat.LIBRARY, "--lab", peat.LAB, "--property", "klason_lignin", "--preset", "teickner2022"]
        words += ["--steps", f"{peat.BASELINE},{predictors}", "--family", "gaussian", "--prior", "normal:1"]
        return self.write(
            name, "train", *words, "--where", "exclude_klason_lignin=0", "--no-refit", output="loam"
        )

    @cached_property
    def bayes(self):
        return self.lignin("bayes", "bin:400")

    @cached_property
    def one_peak(self):
        return self.lignin("one_peak", "peaks:arom15arom16")

    @cached_property
    def line(self):
        words = [peat.LIBRARY, "--lab", peat.LAB, "--property", "klason_lignin", "--method", "line"]
        return self.write("line", "train", *words, output="loam")

    @cached_property
    def extend(self):
        ids, axis, values, amounts = simulated_soils(8, seed=4)
        scans = write_spectra(self.folder / "more.csv", ids, axis, values)
        lab = write_table(
            self.folder / "more_lab.csv", ["id", "carbon_g_kg"], zip(ids, 40 * amounts[:, 0], strict=True)
        )
        return self.write(
            "extend", "train", "--extend", self.model, scans, "--lab", lab, "--folds", 2, output="loam"
        )

    @cached_property
    def compare(self):
        models = [page.with_suffix(".loam") for page in (self.bayes, self.one_peak)]
        return self.write("compare", "compare", *models, "--predict", peat.LIBRARY)

    @cached_property
    def cores(self):
        ids = [line.split(",")[0] for line in peat.LAB.read_text().splitlines()[1:13]]
        places = [[name, f"core {i % 2}", 10 * i, 10 * i + 4] for i, name in enumerate(ids)]
        header = ["sample_id", "core", "depth_upper_cm", "depth_lower_cm"]
        sheet = write_table(self.folder / "places.csv", header, places)
        return self.write(
            "cores", "predict", self.one_peak.with_suffix(".loam"), peat.LIBRARY, "--cores", sheet
        )


KINDS = [name for name, member in vars(Reports).items() if isinstance(member, cached_property)]
