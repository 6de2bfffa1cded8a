"""Help, suggestions, colour, the man page and completion."""

import os
import pty
import re
import select
import shlex
import subprocess
import time

import pytest
from support import BUILD, PROGRAM, ROOT, loamspec

PEAT = ROOT / "examples" / "peat" / "library.csv.gz"
COMMANDS = re.findall(r"^  (\w+) ", loamspec("--help").stdout, re.MULTILINE)


def options_in_help(command):
    return re.findall(r"^  (--[\w-]+)", loamspec(command, "--help").stdout, re.MULTILINE)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_example_uses_real_options(command):
    example = re.search(r"Example:\n  (.*)", loamspec("help", command).stdout)[1]
    words = shlex.split(example.split("|")[0])
    assert words[:2] == ["loamspec", command]
    options = options_in_help(command)
    assert {word for word in words if word.startswith("--")} <= set(options)
    assert {"--json", "--seed", "--threads", "--digits", "--quiet", "--help"} <= set(options)


@pytest.mark.parametrize(
    "words, advice",
    [
        ("trian", "did you mean 'train'"),
        ("train x --propery y", "did you mean --property"),
        ("train x --prop y", "unknown option --prop"),
        ("train x -property y", "did you mean --property"),
        ("train x --property --lab y", "--property needs a value"),
        ("predict m x --lab y", "predict has no option --lab; it belongs to train"),
        ("preprocess x --steps savgl:1:2:11", "did you mean 'savgol'"),
        ("read x -o out.xlsx", "name out.xlsx .csv"),
        ("check x -o a.csv --scans a.csv", "named twice"),
        ("completion zhs", "did you mean 'zsh'"),
    ],
)
def test_slips_get_advice(words, advice, tmp_path):
    (tmp_path / "x").symlink_to(PEAT)
    assert advice in loamspec(*words.split(), status=2, cwd=tmp_path).stderr


def test_a_command_without_random_numbers_takes_a_seed(soils):
    done = loamspec(
        "tune", "window", soils.library, "--lab", soils.lab, "--property", "clay_pct", "--seed", 2
    )
    assert done.stdout.startswith("window")


def test_a_missing_folder_is_named_before_the_work(tmp_path):
    assert "cannot write" in loamspec("read", "absent.csv", "-o", tmp_path / "no" / "a.csv", status=1).stderr


def test_quiet_still_says_that_input_was_skipped(tmp_path):
    (tmp_path / "bad.csv").write_text("no spectra\n")
    assert "could not be read" in loamspec("check", PEAT, tmp_path / "bad.csv", "-q", status=3).stderr


def on_a_terminal(words, typed=b"", until=None, **variables):
    ours, theirs = pty.openpty()
    environment = {"PATH": f"{BUILD}:{os.environ['PATH']}", "TERM": "xterm", **variables}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(words, env=environment, start_new_session=True, **streams) as process:
        os.write(ours, typed)
        seen, deadline = b"", time.time() + 30
        while time.time() < deadline and not (until and until in seen):
            has_ended = process.poll() is not None
            if select.select([ours], [], [], 0.05)[0]:
                seen += os.read(ours, 65536)
            elif has_ended:
                break
        process.kill()
    os.close(ours)
    os.close(theirs)
    return seen


def test_only_a_willing_terminal_gets_colour():
    assert b"\033[1;31merror" in on_a_terminal([PROGRAM, "nonsense"])
    for variables in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
        assert on_a_terminal([PROGRAM, "nonsense"], **variables).startswith(b"loamspec: error: ")
    assert "\033" not in loamspec("nonsense", status=2).stderr + loamspec("train", "--help").stdout


def test_a_closed_pipe_ends_it_quietly():
    done = subprocess.run(["bash", "-c", f"'{PROGRAM}' read '{PEAT}' | head -c 9"], capture_output=True)
    assert (done.stdout, done.stderr) == (b"sample_id", b"")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True)
    return prefix / "share"


def test_the_man_page_is_sound_and_has_every_option(installed):
    page = installed / "man" / "man1" / "loamspec.1"
    lint = subprocess.run(["mandoc", "-Tlint", "-Wwarning", page], capture_output=True, text=True).stdout
    assert [line for line in lint.splitlines() if "missing date" not in line] == []
    text = re.sub(".\b", "", subprocess.check_output(["mandoc", "-Tascii", page], text=True))
    assert [option for command in COMMANDS for option in options_in_help(command) if option not in text] == []


COMPLETIONS = [
    ("pred", "predict"),
    ("train --prope", "--property"),
    ("train --transform sq", "sqrt"),
    ("tune wi", "window"),
]


@pytest.mark.parametrize("typed, expected", COMPLETIONS)
def test_bash_completes(installed, typed, expected):
    script = f"""source {installed}/bash-completion/completions/loamspec.bash
        COMP_WORDS=(loamspec {typed}) COMP_CWORD={len(typed.split())}; _loamspec; echo "${{COMPREPLY[@]}}" """
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == [expected]


@pytest.mark.parametrize("typed, expected", COMPLETIONS)
def test_fish_completes(installed, tmp_path, typed, expected):
    script = f"source {installed}/fish/vendor_completions.d/loamspec.fish; complete -C 'loamspec {typed}'"
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    found = subprocess.check_output(["fish", "-c", script], text=True, env=environment, cwd=tmp_path)
    assert found.split()[0] == expected


def test_zsh_completes(installed, tmp_path):
    (tmp_path / ".zshrc").write_text(
        f"fpath=({installed}/zsh/site-functions $fpath); autoload compinit; compinit -u\n"
        'loamspec() { echo "<$*>" }\n'
    )
    typed = "".join(f"loamspec {words}\t\n" for words, _ in COMPLETIONS).replace("--prope\t", "--prope\ty")
    seen = on_a_terminal(["zsh", "-di"], typed.encode(), until=b"<tune window>", HOME=str(tmp_path)).decode()
    assert re.findall(r"<([\w =-]+)>", seen) == [
        "predict",
        "train --property=y",
        "train --transform sqrt",
        "tune window",
    ]
