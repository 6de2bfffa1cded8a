"""Runs the named suites of bench/suites/, or all. A suite has `run(folder)`, given a scratch folder."""

import importlib
import sys
import tempfile
from pathlib import Path

from harness import BUILD, ROOT, SHARED


def main() -> None:
    suites = sorted(path.stem for path in (ROOT / "bench" / "suites").glob("*.py"))
    chosen = sys.argv[1:] or suites
    if not set(chosen) <= set(suites):
        sys.exit(f"Choose from: {' '.join(suites)}")
    if not SHARED.is_dir():
        sys.exit(f"The benchmarks read the reference data in {SHARED}, which is not there.")
    for name in chosen:
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            importlib.import_module(f"suites.{name}").run(Path(folder))


if __name__ == "__main__":
    main()
