"""The commands, as a user types them."""

import itertools
import json
import os
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request

import pytest

from minitorch.cli import main
from tests.course.sample import write, write_lesson

MINITORCH = [sys.executable, "-m", "minitorch"]


def run(*arguments, **options):
    return subprocess.run([*MINITORCH, *arguments], capture_output=True, text=True, **options)


def test_lessons_says_where_a_correction_went(tmp_path, capsys):
    source, folder = write_lesson(tmp_path / "source" / "a.ipynb"), tmp_path / "work"
    command = ["lessons", str(folder), "--from", str(source.parent)]
    assert main(command) == 0
    (folder / "a.ipynb").write_text("my work")
    write(source, "'corrected'")
    assert main(command) == 0
    assert "a.ipynb keeps your changes. A newer version is beside it: a.new.ipynb" in capsys.readouterr().out


def test_lessons_writes_solved_copies_on_request(tmp_path):
    source = write_lesson(tmp_path / "source" / "a.ipynb").parent
    assert main(["lessons", str(tmp_path / "work"), "--from", str(source), "--solved"]) == 0
    assert "secret = 2 * x" in (tmp_path / "work" / "a.ipynb").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lessons", "work", "--from", "nowhere"], "nowhere is not a folder"),
        (["lessons", "../work", "--from", "."], "holds no notebooks"),
        (["run", "absent.py"], "no file 'absent.py'"),
        (["run"], "Name the script"),
        (["refresh", "99"], "no lesson '99'"),
    ],
)
def test_a_mistake_gets_one_line_and_no_traceback(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_only_lab_takes_unknown_options(tmp_path):
    with pytest.raises(SystemExit, match="2"):
        main(["lessons", str(tmp_path), "--solve"])


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_lab_serves_student_copies_behind_a_token(tmp_path):
    source, runtime = write_lesson(tmp_path / "source" / "00-start.ipynb").parent, tmp_path / "runtime"
    ours = ["--dir", str(tmp_path / "mes leçons"), "--from", str(source)]
    theirs = ["--no-browser", "--allow-root", "--ip", "127.0.0.1", "--port", "0"]
    settings = {
        "JUPYTER_RUNTIME_DIR": str(runtime),
        "JUPYTER_CONFIG_DIR": str(tmp_path),
        "JUPYTER_DATA_DIR": str(tmp_path),
    }
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen([*MINITORCH, "lab", *ours, *theirs], env=os.environ | settings) as lab:
        try:
            # The server writes this page last, when its description is complete.
            while not list(runtime.glob("jpserver-*-open.html")):
                assert lab.poll() is None
                time.sleep(0.1)
            server = json.loads(next(runtime.glob("jpserver-*.json")).read_bytes())
            while not is_listening(server["port"]):  # That comes a moment later.
                assert lab.poll() is None
                time.sleep(0.1)
            address = f"http://127.0.0.1:{server['port']}/api/contents/00-start.ipynb"
            with opener.open(f"{address}?token={server['token']}") as response:
                assert b"YOUR CODE HERE" in response.read()
            with pytest.raises(urllib.error.HTTPError, match="403"):
                opener.open(address)
        finally:
            lab.terminate()


def test_run_behaves_as_python_does(tmp_path):
    folder = tmp_path / "mes scripts"
    folder.mkdir()
    (folder / "neighbour.py").write_text("from torch.nn import Linear")
    (folder / "train.py").write_text(
        "import sys, minitorch, neighbour\n"
        "print(__name__, sys.argv, neighbour.Linear is minitorch.nn.Linear)\n"
        "import os; os.chdir('..'); assert os.path.isfile(__file__)\n"
        "sys.exit(3)"
    )
    result = run("run", "mes scripts/train.py", "--", "--help", "a b", cwd=tmp_path)
    assert (result.stdout, result.returncode) == (
        "__main__ ['mes scripts/train.py', '--', '--help', 'a b'] True\n",
        3,
    )


@pytest.mark.parametrize("code", ["def f():\n    1 / 0\nf()", "def f(:"])
def test_run_shows_the_traceback_that_python_would(tmp_path, code):
    script = tmp_path / "broken.py"
    script.write_text(code)
    ours = run("run", str(script))
    pythons = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (ours.stderr, ours.returncode) == (pythons.stderr, pythons.returncode)


def test_doctor_passes_a_sound_installation(capsys):
    assert main(["doctor"]) == 0
    subjects = [line.split()[1] for line in capsys.readouterr().out.splitlines() if line.startswith("ok")]
    assert subjects[:5] == ["Python", "JupyterLab", "Kernel", "Widgets", "Graphviz"]


def test_doctor_names_each_fault_with_its_cure(tmp_path, monkeypatch, capsys):
    kernel = tmp_path / "kernels" / "python3"
    kernel.mkdir(parents=True)
    (kernel / "kernel.json").write_text(json.dumps({"argv": [str(tmp_path / "gone")], "display_name": "Old"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    for package in "pygraphviz", "anywidget":
        monkeypatch.setitem(sys.modules, package, None)
    assert main(["doctor"]) == 1
    lines = capsys.readouterr().out.splitlines()
    cures = {line.split()[1]: cure for line, cure in itertools.pairwise(lines) if line.startswith("FAIL")}
    assert set(cures) == {"Kernel", "Widgets", "Graphviz"}
    assert "ipykernel install" in cures["Kernel"] and "anywidget" in cures["Widgets"]
