import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import LocalCluster

from digit_recognizer import RECIPES, InputError, Job, Run, train
from digit_recognizer.runs.checkpoints import Checkpoints
from digit_recognizer.training.learner import Learner

DIGITS = [sys.executable, "-m", "digit_recognizer"]


def assert_same_run(one, other, images):
    assert (one.predict(images) == other.predict(images)).all()
    pd.testing.assert_frame_equal(one.history, other.history)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def interrupt_at_step_35(monkeypatch):
    learn, steps = Learner.learn, []

    def interrupted(self, images, targets, factor, count):
        steps.append(count)
        if len(steps) == 35:
            raise KeyboardInterrupt
        return learn(self, images, targets, factor, count)

    monkeypatch.setattr(Learner, "learn", interrupted)
    return steps


@pytest.mark.parametrize("name", ["default", "quick", "averaged"])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, sample, name, interrupt_at_step_35):
    recipe = replace(RECIPES[name], epochs=0, steps=45, batch_size=16, checkpoint_steps=10)
    parts = sample[:400], sample[400:450]
    with pytest.raises(KeyboardInterrupt):
        train(recipe, *parts, tmp_path / "broken")
    assert Checkpoints(tmp_path / "broken", 0).steps() == [20, 30]
    resumed = train(recipe, *parts, tmp_path / "broken", resume=True)
    assert interrupt_at_step_35[35:] == [*range(31, 46)]
    assert not (resumed.folder / "checkpoints").exists()
    assert_same_run(resumed, train(recipe, *parts, tmp_path / "whole"), sample.images[:100])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"recipe": "default"}, "its recipe's name was 'quick', not 'default'"),
        ({"batch_size": 7}, "its recipe's batch_size was"),
        ({"seed": 5}, "its seed was 0, not 5"),
        ({"validation_size": 10}, "other data, or another split"),
    ],
)
def test_resuming_as_something_else_is_refused(run, change, reason):
    with pytest.raises(InputError, match=reason):
        Job(output_dir=run.folder.parents[1], name=run.name, resume=True, **change).run()


def test_resuming_on_other_data_is_refused(run, sample):
    with pytest.raises(InputError, match="other data"):
        train(run.recipe, sample[1:1201], run.validation, run.folder, resume=True)


def test_kill_9_then_resume_while_a_watcher_scores(home, data, sample, digits_command):
    options = {"input_dir": data, "recipe": "lenet5", "epochs": 8, "batch_size": 4}
    command = ["train", "--input", data, "--recipe", "lenet5", "--epochs", "8", "--batch-size", "4"]
    folder = home / "output" / "runs" / "killed"
    with subprocess.Popen([*DIGITS, *command, "--name", "killed"]) as trainer:
        wait_for(Checkpoints(folder, 0).steps)
        trainer.kill()
    assert not Run(folder).finished

    with subprocess.Popen([*DIGITS, "train", "--name", "killed", "--resume"]) as trainer:
        status, out, _ = digits_command("evaluate", folder, data / "answers.csv", "--watch")
    assert (trainer.returncode, status) == (0, 0)
    assert "Member 0, step 500: " in out
    assert "Member 0, step 1,000: " in out
    assert "Accuracy: 9" in out
    assert_same_run(Run(folder), Job(**options).run(), sample.images[:100])


def test_a_watcher_does_not_wait_for_a_dead_trainer(
    tmp_path, data, sample, brief, digits_command, interrupt_at_step_35, monkeypatch
):
    monkeypatch.setattr("digit_recognizer.training.watch._START_SECONDS", 0.2)
    with pytest.raises(KeyboardInterrupt):
        train(replace(brief, steps=50), sample[:200], sample[:0], tmp_path / "dead")
    status, out, error = digits_command(
        "evaluate", tmp_path / "dead", data / "answers.csv", "--watch"
    )
    assert (status, out.count("step")) == (1, 2)
    assert "stopped before it finished" in error


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_ensemble_keeps_its_finished_members(home, data, sample):
    command = [
        "train",
        "--input",
        data,
        "--recipe",
        "lenet5",
        "--epochs",
        "5",
        "--batch-size",
        "16",
    ]
    members = str(psutil.cpu_count(logical=False) + 1)  # One must wait for a core.
    folder = home / "output" / "runs" / "many"
    with subprocess.Popen([*DIGITS, *command, "--members", members, "--name", "many"]) as trainer:
        wait_for(Checkpoints(folder, 0).steps)
        workers = psutil.Process(trainer.pid).children()
        trainer.send_signal(signal.SIGKILL)
    wait_for(
        lambda: not any(each.is_running() and each.status() != "zombie" for each in workers), 20
    )

    # Marking the finished member shows that it is not trained again.
    first = Checkpoints(folder, 0).latest()
    first.history[0, 0] = 123
    Checkpoints(folder, 0).save(first)
    run = Job(name="many", resume=True).run()
    assert run.history["loss"][0] == 123
    assert run.history["member"].nunique() == int(members)

    models = [layer for layer in run.keras_model().layers if hasattr(layer, "layers")]
    opinions = np.array([model(sample.images[:50]) for model in models])
    assert opinions.std(axis=0).max() > 0.01
    np.testing.assert_allclose(run.predict(sample.images[:50]), opinions.mean(axis=0), atol=1e-5)


def test_members_train_on_a_dask_cluster(data, brief, sample):
    recipe = replace(brief, steps=80, members=2, average_shifts=True)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        run = Job(input_dir=data, recipe=recipe, dask=cluster.scheduler_address).run()
        with cluster.get_client() as client:
            assert any(client.run(lambda: "tensorflow" in sys.modules).values())
    assert run.metrics["validation_accuracy"] > 0.85

    images = sample.images[:20]  # Their edges are blank, so rolling them is shifting them.
    moves = (0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)
    models = [layer for layer in run.keras_model().layers if hasattr(layer, "layers")]
    opinions = [model(np.roll(images, move, (1, 2))) for model in models for move in moves]
    np.testing.assert_allclose(run.predict(images), np.mean(opinions, axis=0), atol=1e-2)
