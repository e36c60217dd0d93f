import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_wheel_works_outside_the_checkout(tmp_path, monkeypatch):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    for name in ("model.onnx", "pad.js", "pad.css"):
        assert (tmp_path / "site" / "digit_recognizer" / "handwriting" / name).exists()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.delenv("DIGITS_HOME")
    command = [
        sys.executable,
        "-m",
        "digit_recognizer",
        "train",
        "--recipe",
        "quick",
        "--epochs",
        "1",
    ]
    done = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True)
    assert (tmp_path / "output" / "practice" / "submission.csv").exists()
    assert all(line.startswith("Training") for line in done.stderr.splitlines() if line)


@pytest.mark.parametrize(
    "notebook", sorted(ROOT.glob("notebooks/0[1-5]_*.ipynb")), ids=lambda p: p.stem
)
def test_notebooks_are_stored_with_outputs_for_nbval_to_compare(notebook):
    content = json.loads(notebook.read_bytes())
    cells = [cell for cell in content["cells"] if cell["cell_type"] == "code" and cell["source"]]
    assert all(cell["execution_count"] for cell in cells), "To store them, run: make notebooks"
