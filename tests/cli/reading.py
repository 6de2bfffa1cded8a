"""What the tests of reading share."""

import csv
import io
from types import SimpleNamespace

import numpy as np
from support import loamspec


def read(*arguments, status=0):
    """What `loamspec read` gives: ids, axis, values and notes."""
    done = loamspec("read", *arguments, "--digits", 17, status=status)
    header, *lines = csv.reader(io.StringIO(done.stdout))
    values = np.array([line[1:] for line in lines], float)
    return SimpleNamespace(
        ids=[line[0] for line in lines], axis=np.array(header[1:], float), values=values, notes=done.stderr
    )


def refusal(*arguments, status=1):
    """The one message with which `loamspec read` fails."""
    done = loamspec("read", *arguments, status=status)
    assert done.stdout == "" and done.stderr.count("loamspec: error:") == 1
    return done.stderr


def saved(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path
