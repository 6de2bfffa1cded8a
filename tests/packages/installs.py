"""What the tests of the packages share."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
VERSION = (ROOT / "VERSION").read_text().strip()


def built(pattern):
    (path,) = (ROOT / "dist").glob(pattern)
    return path


def run(*words, **keywords):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-6000:]
    return done.stdout


@dataclass
class Install:
    folder: Path
    interpreter: list
    environment: dict | None = None

    def script(self, text, cwd=None):
        """Runs a script in R or Python, and gives what it printed."""
        cwd = cwd or self.folder
        (cwd / "script").write_text(text)
        return run(*self.interpreter, "script", cwd=cwd, env=self.environment)
