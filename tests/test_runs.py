import json
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from digit_recognizer import Digits, InputError, Run, train
from digit_recognizer.compare import Comparison, PairedTest
from digit_recognizer.data.frames import as_table
from digit_recognizer.handwriting import samples
from digit_recognizer.runs.run import checksum
from digit_recognizer.scores import Score


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run.folder, tmp_path / "copy")


@pytest.fixture(scope="module")
def weak(tmp_path_factory, brief, sample):
    return train(brief, sample[2000:2400], sample[2400:2500], tmp_path_factory.mktemp("weak"))


def test_using_a_run_needs_no_tensorflow(tmp_path, run, data):
    samples.photograph(samples.write("27")).save(tmp_path / "27.png")
    script = "import sys; sys.modules['tensorflow'] = None; import digit_recognizer.__main__"
    commands = {
        "Wrote 300 rows": [
            "predict",
            run.folder,
            data / "test.csv",
            "--to",
            tmp_path / "again.csv",
        ],
        "Accuracy: 9": ["evaluate", run.folder, data / "answers.csv"],
        "27.png\t27\t": ["read", tmp_path / "27.png", "--model", run.folder],
    }
    for expected, arguments in commands.items():
        assert expected in subprocess.check_output(
            [sys.executable, "-c", script, *arguments], text=True
        )
    assert (tmp_path / "again.csv").read_bytes() == (run.folder / "submission.csv").read_bytes()


def test_the_keras_file_is_stock_keras_and_agrees_with_onnx(run, sample):
    with zipfile.ZipFile(run.folder / "model.keras") as archive:
        assert b"digit_recognizer" not in archive.read("config.json")
    images = sample.images[:200]
    np.testing.assert_allclose(run.keras_model()(images), run.predict(images), atol=1e-4)


def test_several_runs_are_averaged(tmp_path, run, weak, data, sample, digits_command):
    files = [run.folder, weak.folder, data / "test.csv"]
    assert digits_command("predict", *files, "--to", tmp_path / "both.csv")[0] == 0
    images = sample.images[1500:1800]
    expected = (run.predict(images) + weak.predict(images)).argmax(1)
    assert pd.read_csv(tmp_path / "both.csv")["Label"].tolist() == expected.tolist()


@pytest.mark.parametrize(("seen", "status"), [(3, 0), (60, 1)])
def test_a_leak_is_refused_but_chance_duplicates_are_not(
    tmp_path, weak, sample, digits_command, seen, status
):
    as_table(Digits(sample.images[1700 : 2000 + seen])).to_csv(tmp_path / "test.csv", index=False)
    result = digits_command(
        "predict", weak.folder, tmp_path / "test.csv", "--to", tmp_path / "s.csv"
    )
    assert result[0] == status
    assert ("60 of the 360 images" in result[2]) == bool(status)
    assert (tmp_path / "s.csv").exists() != bool(status)


def test_evaluate_scores_only_unseen_images(run, data, digits_command):
    _, out, _ = digits_command("evaluate", run.folder, data / "train.csv")
    assert "Left out 1,200 of the 1,500 images" in out
    assert f"Accuracy: {run.metrics['validation_accuracy']:.2%}" in out
    assert "has no labels" in digits_command("evaluate", run.folder, data / "test.csv")[2]


def test_predict_does_not_write_over_data(run, data, digits_command):
    _, _, error = digits_command(
        "predict", run.folder, data / "test.csv", "--to", data / "test.csv"
    )
    assert "something other than a submission" in error


@pytest.mark.parametrize("name", ["model.onnx", "run.json", "metrics.json", "trained_on.npy"])
@pytest.mark.parametrize("harm", ["missing", "cut"])
def test_a_missing_or_damaged_file_is_named(copy, data, digits_command, name, harm):
    content = (copy / name).read_bytes()
    (copy / name).unlink()
    if harm == "cut":
        (copy / name).write_bytes(content[: len(content) // 2])
    status, _, error = digits_command("predict", copy, data / "test.csv", "--to", copy / "s.csv")
    assert (status, name in error) == (1, True)


def test_one_wrong_byte_in_a_model_is_noticed(copy):
    content = bytearray((copy / "model.keras").read_bytes())
    content[len(content) // 2] ^= 1
    (copy / "model.keras").write_bytes(content)
    with pytest.raises(InputError, match=r"model\.keras is damaged"):
        Run(copy).keras_model()


def test_a_newer_format_is_refused(copy):
    (copy / "run.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="format 2, which is newer"):
        Run(copy)


def test_a_pickle_in_a_run_is_never_loaded(copy, sample):
    np.save(copy / "trained_on.npy", np.array([{}], object), allow_pickle=True)
    with pytest.raises(InputError, match=r"trained_on\.npy is damaged"):
        Run(copy).has_seen(sample.images[:1])


def test_a_lambda_in_a_model_is_never_loaded(copy):
    from digit_recognizer.training.backend import keras

    layers = [keras.Input((28, 28)), keras.layers.Lambda(lambda x: x, output_shape=(28, 28))]
    keras.Sequential(layers).save(copy / "model.keras")
    metrics = Run(copy).metrics
    metrics["sha256"]["model.keras"] = checksum(copy / "model.keras")
    (copy / "metrics.json").write_text(json.dumps(metrics))
    with pytest.raises(InputError, match="Lambda"):
        Run(copy).keras_model()


def test_a_score_counts_every_image():
    score = Score(np.array([0, 0, 0, 1]), np.array([0, 1, 1, 1]))
    assert str(score) == "50.00% (2 misses in 4)"
    assert score.confusion()[:2, :2].tolist() == [[1, 2], [0, 1]]
    assert score.per_class()["accuracy"].tolist() == pytest.approx([1 / 3, 1])


def test_the_paired_test_by_hand():
    assert PairedTest("a", "b", 2000, 9, 1).p_value == pytest.approx(2 * (1 + 10) / 1024)
    assert str(PairedTest("a", "b", 2000, 6, 4)).endswith("could be noise")


def test_each_run_is_compared_only_on_what_it_has_not_seen(run, weak, sample):
    comparison = Comparison([run, weak], sample[1500:2400])
    table = comparison.table()
    assert table["images"].tolist() == [900, 500]
    assert ((table["low"] < table["error"]) & (table["error"] < table["high"])).all()
    test = comparison.paired_test(run.name, weak.name)
    assert test.images == 500
    assert test.first_wins > test.second_wins
    assert list(Comparison([run, weak], sample[2000:2400]).runs) == [run.name]
