"""Writes the tests' simulated files into a folder per fuzz target, under the folder given."""

import io
import sys
import zipfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))

import instrument_files as make
import test_read_instruments as instruments
import test_read_tables as tables


def unzipped(workbook):
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        return b"\0".join(map(archive.read, archive.namelist()))


def files_of(kind):
    return [contents for name, contents in instruments.FILES.items() if name.split()[0] == kind]


SCAN = instruments.SCAN[:20]
CELLS = [["id", 400, 402], [], [(7, "000"), (0.5, "0%"), None], [(43831, "yyyy"), 1, "<2"]]
SEEDS = {
    **{kind: files_of(kind) for kind in ("opus", "spa", "jcamp")},
    "spc": [*files_of("spc"), make.spc(instruments.AXIS[:20], [SCAN, SCAN], axes="each")],
    "perkin_elmer": files_of("sp"),
    "asd": [make.asd(SCAN), make.asd(SCAN * 99, SCAN * 200)],
    "table": [
        *tables.LAYOUTS.values(),
        *tables.SCANS.values(),
        "id,400,402\na,1,2\n",
        ",a,b\n400,1,2\n402,1,2\n404,1,2",
    ],
    "sheet": [
        "Title\nid;site;C\n;;g/kg\na;x;1,5\nb-1;y;<0,1\n007;;ND\na;z;< LOD\n",
        '"","n","C (%)"\n1,b,1.250\n2,7,>3',
    ],
    "xlsx": [unzipped(make.xlsx({"s": CELLS}))],
    "steps": [
        "resample:4000:600:16,savgol:2:2:17,msc",
        "resample:650:4000:1:linear,rubberband:hyperspec,normalise,peaks:carb:acids",
        "crop:700:3000,cut:1000:1200,moving-average:3,gap-segment:1:3:1,snv,detrend:2",
        "splice:1500:2500,continuum:absorbance,rubberband,bin:100,contrast",
    ],
    "model": [
        bytes([model, 7 if kind else 255, kind, 0, model + kind, 1, 0, 0, 1])
        for model in range(8)
        for kind in range(8)
    ],
    "decimal": ["0.123456", "-1.2345678901234567e-8", "9007199254740993"],
}

for target, seeds in SEEDS.items():
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
