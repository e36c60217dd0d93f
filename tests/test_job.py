import errno
import json
import os
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from test_load import as_idx

from digit_recognizer import InputError, Job, TrainingError, places
from digit_recognizer.runs import record

NOTEBOOK = Path(__file__).parents[1] / "notebooks" / "01_train_and_submit.ipynb"


@pytest.fixture
def earlier_submission(home):
    (home / "output").mkdir()
    file = home / "output" / "submission.csv"
    file.write_text("ImageId,Label\n1,7\n")
    yield
    assert file.read_text() == "ImageId,Label\n1,7\n"


def test_the_submission_is_kaggles_format_and_mostly_right(run, sample):
    file = run.folder.parents[1] / "submission.csv"
    table = pd.read_csv(file)
    assert list(table) == ["ImageId", "Label"]
    assert table["ImageId"].tolist() == [*range(1, 301)]
    assert (table["Label"] == sample.labels[1500:1800]).mean() > 0.95
    assert (run.folder / "submission.csv").read_bytes() == file.read_bytes()
    assert run.metrics["validation_accuracy"] > 0.95
    assert run.metrics["train_seconds"] > 0


def test_papermill_from_any_folder_gives_what_the_job_gives(tmp_path, data, run):
    parameters = {"input_dir": data, "output_dir": "out", "recipe": "quick", "name": 2024}
    options = [str(x) for item in {**parameters, "resume": "false"}.items() for x in ("-p", *item)]
    command = [sys.executable, "-m", "papermill", NOTEBOOK, "copy.ipynb", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    probabilities = np.load(tmp_path / "out/runs/2024/test_probabilities.npy")
    assert (probabilities == np.load(run.folder / "test_probabilities.npy")).all()
    assert " left]" in done.stderr
    assert "Wrote 300 rows to out/submission.csv" in done.stderr
    assert "oneDNN" not in done.stderr + (tmp_path / "copy.ipynb").read_text()


def test_papermill_refuses_a_misspelt_parameter(tmp_path):
    command = [sys.executable, "-m", "papermill", NOTEBOOK, "copy.ipynb", "-p", "epoch", "3"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode
    assert "There is no parameter 'epoch'. Did you mean epochs" in done.stderr


def test_data_can_be_read_while_keras_is_importing_ipython(data, monkeypatch):
    monkeypatch.delitem(sys.modules, "ipykernel.zmqshell", raising=False)
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace())
    assert len(Job(input_dir=data).load()) == 1500


def test_with_no_data_it_practises_and_says_so_first_and_last(home, digits_command):
    (home / "input").mkdir()
    (home / "input" / "README.md").touch()
    status, out, _ = digits_command("train", "--recipe", "quick", "--epochs", 3)
    assert status == 0
    assert out.startswith("This is a PRACTICE")
    assert out.endswith("digits download kaggle\n")
    assert "800 are kept for validation instead of 2,000" in out
    assert "Practice score: 9" in out
    assert not (home / "output" / "submission.csv").exists()
    status, _, error = digits_command("submit", home / "output/practice/submission.csv", "--check")
    assert (status, "comes from practice data" in error) == (1, True)


def test_kaggles_zip_is_found_unopened(home, data):
    (home / "input").mkdir()
    with zipfile.ZipFile(home / "input" / "digit-recognizer.zip", "w") as archive:
        for name in ("train.csv", "test.csv"):
            archive.write(data / name, name)
    job = Job()
    assert (len(job.load()), len(job.competition.load_test())) == (1500, 300)


@pytest.mark.parametrize("which", [0, 1])
def test_inside_a_kaggle_notebook(tmp_path, data, monkeypatch, which):
    folders = [tmp_path / path.relative_to("/") for path in places.KAGGLE_INPUTS]
    shutil.copytree(data, folders[which])
    monkeypatch.setattr(places, "KAGGLE_INPUTS", folders)
    monkeypatch.setattr(places, "KAGGLE_OUTPUT", tmp_path / "working")
    monkeypatch.delenv("DIGITS_HOME")
    monkeypatch.chdir(tmp_path)
    job = Job()
    assert job.competition.train_file == folders[which] / "train.csv"
    assert job.output == tmp_path / "working"


def test_half_of_the_data_is_an_error_and_not_practice(home, data):
    (home / "input").mkdir()
    shutil.copy(data / "test.csv", home / "input")
    with pytest.raises(InputError, match=r"No training data in .*Looked for train\.csv"):
        Job()
    (home / "input" / "test.csv").rename(home / "input" / "train.csv")
    with pytest.raises(InputError, match=r"no test\.csv beside it"):
        Job()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"input_dir": "nowhere"}, "nowhere does not exist. Looked there for train.csv"),
        ({"recipe": "fastest"}, "no recipe 'fastest'. Choose from quick"),
        ({"epochs": 0}, "epochs cannot be 0"),
        ({"epochs": "many"}, "epochs cannot be 'many'"),
        ({"batch_size": 1.5}, "batch_size cannot be 1.5"),
        ({"learning_rate": float("nan")}, "learning_rate cannot be nan"),
        ({"dropout": 1}, "dropout cannot be 1"),
        ({"dropout": 0.2, "recipe": "lenet5"}, "no dropout layer"),
        ({"seed": -1}, "seed cannot be -1"),
        ({"name": "../up"}, "name cannot be '../up'"),
        ({"resume": "perhaps"}, "resume cannot be 'perhaps'"),
        ({"resume": True}, "give its name"),
        ({"resume": True, "name": "typo"}, "no run to resume"),
    ],
)
def test_a_bad_parameter_is_refused_before_anything_is_written(home, parameters, message):
    with pytest.raises(InputError, match=message):
        Job(**parameters)
    assert not (home / "output").exists()


def test_a_bad_test_file_is_found_before_training(home, data, digits_command, earlier_submission):
    shutil.copytree(data, home / "input")
    with (home / "input" / "test.csv").open("a") as file:
        file.write("0,0,0\n")
    status, _, error = digits_command("train")
    assert status == 1
    assert "test.csv, line 302 is incomplete" in error
    assert not list((home / "output" / "runs").iterdir())


def test_a_leak_is_found_before_training(home, data, sample, earlier_submission):
    job = Job(input_dir=data)
    with pytest.raises(InputError, match="300 of the 300 images to predict"):
        job.train(sample, sample[:0], job.competition.load_test())


def test_a_nan_loss_stops_the_run(data, brief, earlier_submission):
    with pytest.raises(TrainingError, match="NaN"):
        Job(input_dir=data, recipe="lenet5-linear", learning_rate=1e9, epochs=1).run()


def test_mnist_is_scored_on_its_own_test_file(home, sample, brief, earlier_submission):
    as_idx("train-{}-idx{}-ubyte")(sample[:500], home)
    as_idx("t10k-{}-idx{}-ubyte")(sample[500:700], home)
    run = Job(input_dir=home, recipe=brief, validation_size=0).run()
    assert run.data["training_rows"] == 500
    assert run.metrics["validation_accuracy"] is None
    right = run.predict(sample.images[500:700]).argmax(1) == sample.labels[500:700]
    assert run.metrics["test_accuracy"] == right.mean()


def test_no_run_overwrites_another(run, data):
    with pytest.raises(InputError, match="already exists"):
        Job(input_dir=data, output_dir=run.folder.parents[1], name=run.name)


def test_two_runs_at_once_get_a_folder_each(home, data):
    command = [sys.executable, "-m", "digit_recognizer", "train", "--input", data]
    command += ["--recipe", "lenet5", "--epochs", "1", "--seed"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda seed: subprocess.run([*command, seed], check=True), "12"))
    runs = sorted((home / "output" / "runs").iterdir())
    assert sorted(json.loads((run / "run.json").read_text())["seed"] for run in runs) == [1, 2]
    submissions = {(run / "submission.csv").read_text() for run in runs}
    assert len(submissions) == 2
    assert (home / "output" / "submission.csv").read_text() in submissions


def test_one_run_cannot_be_trained_twice_at_once(home, data, brief):
    (folder := home / "output" / "runs" / "busy").mkdir(parents=True)
    with record.holding(folder), pytest.raises(InputError, match="Another process is training"):
        Job(input_dir=data, recipe=brief, name="busy").run()


def test_a_read_only_output_is_found_before_training(data, monkeypatch):
    def refuse(**_):  # Permissions would not stop root, which runs the tests in CI.
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr(record.tempfile, "TemporaryFile", refuse)
    with pytest.raises(InputError, match=r"Cannot write .*output: Read-only"):
        Job(input_dir=data)


def test_a_full_disk_is_found_before_training(data, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4096))
    with pytest.raises(InputError, match="disk is full"):
        Job(input_dir=data)


def test_a_disk_that_fills_later_loses_nothing(home, data, brief, monkeypatch, earlier_submission):
    def fill(file, _content):
        file.touch()
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", fill)
    with pytest.raises(InputError, match=r"model\.onnx: No space left"):
        Job(input_dir=data, recipe=replace(brief, steps=12), name="full").run()
    assert not list(home.rglob(".partial-*"))
    assert (home / "output/runs/full/checkpoints/member-0/step-000012.npz").exists()
