import bz2
import csv
import gzip
import lzma
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from digit_recognizer import Digits, InputError, load_digits
from digit_recognizer.data.frames import as_table
from digit_recognizer.data.load import load_test_digits
from digit_recognizer.data.readers import files
from digit_recognizer.handwriting import samples

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def as_csv(change=lambda table: table, name="train.csv", **options):
    def save(digits, folder):
        change(as_table(digits)).to_csv(folder / name, **{"index": False, **options})
        return folder / name

    return save


def as_text(change):
    def save(digits, folder):
        text = change(as_table(digits).to_csv(index=False, lineterminator="\n"))
        (folder / "train.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return folder / "train.csv"

    return save


def idx(values):
    header = struct.pack(f">4B{values.ndim}I", 0, 0, 8, values.ndim, *values.shape)
    return header + values.astype(np.uint8).tobytes()


def as_idx(name, pack=bytes, turn=lambda images: images):
    def save(digits, folder):
        (folder / name.format("images", 3)).write_bytes(pack(idx(turn(digits.images))))
        (folder / name.format("labels", 1)).write_bytes(pack(idx(digits.labels)))
        return folder / name.format("images", 3)

    return save


def as_npz(images=lambda x: x, labels=lambda y: y):
    def save(digits, folder):
        others = {"x_test": digits.images[:1] // 2, "y_test": digits.labels[:1]}
        arrays = {"x_train": images(digits.images), "y_train": labels(digits.labels)}
        np.savez_compressed(folder / "mnist.npz", **others, **arrays)
        return folder / "mnist.npz"

    return save


def as_savetxt(digits, folder):
    np.savetxt(folder / "digits.txt", as_table(digits).to_numpy())
    return folder / "digits.txt"


def label_last(table):
    return table[[*table.columns[1:], "label"]]


def scaled(table):
    return pd.concat([table["label"], table.iloc[:, 1:] / 255], axis=1)


def named(names):
    return lambda table: table.set_axis(names, axis=1)


def numbered_from_1(table):
    return table.set_axis(table.index + 1)


GRID = [f"{row}x{column}" for row in range(1, 29) for column in range(1, 29)]
FORMS = {
    "kaggle": as_csv(),
    "no header": as_csv(header=False),
    "no header, label last": as_csv(label_last, header=False),
    "no header, with an index": as_csv(header=False, index=True),
    "pandas index": as_csv(index=True),
    "pandas default names": as_csv(named(range(785))),
    "names sorted as text": as_csv(lambda table: table.sort_index(axis=1)),
    "text ids": as_csv(
        lambda t: pd.concat([t, t["label"].map("a, {}.png".format).rename("file")], axis=1)
    ),
    "openml": as_csv(
        lambda t: named([*(f"pixel{n + 1}" for n in range(784)), "class"])(label_last(t))
    ),
    "grid": as_csv(named(["label", *GRID])),
    "R write.csv": as_csv(numbered_from_1, index=True, quoting=csv.QUOTE_NONNUMERIC),
    "R write.table": as_csv(numbered_from_1, index=True, index_label=False, sep=" "),
    "R default names": as_csv(named([f"V{n + 1}" for n in range(785)])),
    "excel utf-8": as_csv(encoding="utf-8-sig", lineterminator="\r\n"),
    "excel unicode text": as_csv(encoding="utf-16", sep="\t"),
    "excel in europe": as_csv(scaled, sep=";", decimal=","),
    "old mac": as_csv(lineterminator="\r"),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "floats": as_csv(lambda table: table.astype(float)),
    "scaled": as_csv(scaled, float_format="%.4f"),
    "title and empty rows": as_text(
        lambda text: f"Chiffres, été\n\n{text}{',' * 784}\n\n".encode("cp1252")
    ),
    "spaces and capitals": as_text(lambda text: text.replace(",", ", ").title()),
    "trailing commas": as_text(lambda text: text.replace("\n", ",\n")),
    "gzip": as_text(lambda text: gzip.compress(text.encode())),
    "bzip2": as_text(lambda text: bz2.compress(text.encode())),
    "xz": as_text(lambda text: lzma.compress(text.encode())),
    "zip": as_csv(name="mine.csv.zip"),
    "numpy savetxt": as_savetxt,
    "idx": as_idx("train-{}-idx{}-ubyte"),
    "idx with dots, gzipped": as_idx("t10k-{}.idx{}-ubyte.gz", gzip.compress),
    "emnist": as_idx("emnist-digits-train-{}-idx{}-ubyte", turn=lambda x: x.transpose(0, 2, 1)),
    "npz": as_npz(),
    "npz ready for keras": as_npz(lambda x: x[..., None] / np.float32(255), np.eye(10).__getitem__),
}


def assert_same(loaded, digits):
    assert loaded.images.dtype == np.uint8
    np.testing.assert_array_equal(loaded.images, digits.images)
    np.testing.assert_array_equal(loaded.labels, digits.labels)


@pytest.mark.parametrize("form", FORMS)
@settings(seeded, max_examples=3)
@given(seed=st.integers(0, 2**32 - 1), count=st.integers(12, 30))
def test_what_is_saved_loads_back_equal(tmp_path, form, seed, count):
    random = np.random.default_rng(seed)
    images = np.pad(random.integers(0, 256, (count, 26, 26), np.uint8), ((0, 0), (1, 1), (1, 1)))
    digits = Digits(images, random.permutation(count) % 10)
    assert_same(load_digits(FORMS[form](digits, tmp_path)), digits)


@settings(seeded, max_examples=400)
@given(
    form=st.sampled_from(list(FORMS)),
    place=st.floats(0, 1) | st.floats(0, 0.01),
    removed=st.sampled_from([0, 1, 4, 10**6]),
    added=st.binary(max_size=4) | st.sampled_from([b'"', b",", b"\n", b"-", b"e999", b"\xff" * 4]),
)
def test_a_damaged_file_raises_nothing_but_input_errors(
    tmp_path, sample, form, place, removed, added
):
    file = FORMS[form](sample[:3], tmp_path)
    content = file.read_bytes()
    at = int(place * len(content))
    file.write_bytes(content[:at] + added + content[at + removed :])
    try:
        assert load_digits(file).images.shape[1:] == (28, 28)
    except InputError as error:
        assert str(tmp_path) in str(error)


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        (301, "", "line 280: pixel300 is empty"),
        (301, "256", "line 280: pixel300 is '256'"),
        (301, str(2**32 + 5), "line 280: pixel300 is '4294967301'"),
        (301, "-1", "line 280: pixel300 is '-1'"),
        (301, "12.5", "line 280: pixel300 is '12.5'"),
        (301, "nan", "line 280: pixel300 is 'nan'"),
        (301, "ink", "line 280: pixel300 is 'ink'"),
        (301, "1\x002", "line 280: pixel300 is '1"),
        (301, "1,2", "line 280 has 786 values"),
        (784, "", "line 280 is incomplete.*pixel783"),
        (0, "10", "line 280: label is '10'"),
    ],
)
def test_a_bad_cell_is_named_by_file_line_and_column(tmp_path, sample, column, cell, message):
    rows = [line.split(",") for line in as_table(sample[:300]).to_csv(index=False).splitlines()]
    rows[279][column] = cell
    (tmp_path / "train.csv").write_text("\n".join(map(",".join, rows)))
    with pytest.raises(InputError, match=f"train.csv, {message}"):
        load_digits(tmp_path / "train.csv")


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (as_text(lambda text: ""), "no table"),
        (as_text(lambda text: text.splitlines()[0]), "no rows"),
        (as_text(lambda text: "ImageId,Label\n1,2\n"), "a submission"),
        (as_text(lambda text: "<!DOCTYPE html>\n<html>"), "a web page"),
        (as_text(lambda text: "5,0,0\n" + text.split("\n", 1)[1]), "line 1 is incomplete"),
        (
            as_text(lambda text: text.replace("label", "guess")),
            "unclear whether the column 'guess'",
        ),
        (as_text(lambda text: text.replace("pixel7,", "pixel8,")), "repeat or have a gap"),
        (as_csv(lambda table: table.drop(columns="pixel9")), "783 pixel columns"),
        (as_csv(lambda table: table.drop(columns="pixel9"), header=False), "783 pixel columns"),
        (as_csv(lambda table: table.rename(columns={"pixel0": "class"})), "more than one label"),
        (
            as_csv(lambda table: table.replace({"label": range(10)}, 0), header=False),
            "unclear which",
        ),
        (
            as_csv(lambda t: t[:10].reset_index().drop(columns="label"), header=False),
            "unclear which",
        ),
        (as_idx("train-{}-idx{}-ubyte", lambda content: content[:-1]), "shorter than its header"),
        (as_idx("train-{}-idx{}-ubyte", lambda content: content + b"\0"), "longer than its header"),
        (as_npz(labels=lambda y: y[:-1]), "there are 20 images"),
        (as_npz(images=lambda x: x.astype(object)), "not hold an array of numbers"),
    ],
)
def test_what_is_not_clearly_digits_is_refused_with_the_reason(tmp_path, sample, save, message):
    with pytest.raises(InputError, match=message):
        load_digits(save(sample[:20], tmp_path))


@pytest.mark.parametrize("options", [{}, {"header": False}, {"index": True, "header": False}])
def test_images_without_labels(tmp_path, sample, options):
    unlabelled = Digits(sample.images[:20])
    assert_same(load_digits(as_csv(**options)(unlabelled, tmp_path)), unlabelled)


def test_a_sorted_file_without_a_header_is_judged_by_all_of_its_rows(tmp_path, sample):
    digits = sample[np.argsort(sample.labels)[:600]]
    assert_same(load_digits(as_csv(label_last, header=False)(digits, tmp_path)), digits)


def test_a_renamed_emnist_file_is_not_read_on_its_side(tmp_path, sample):
    ones = sample[np.resize(np.flatnonzero(sample.labels == 1), 1000)]
    save = as_idx("train-{}-idx{}-ubyte", turn=lambda images: images.transpose(0, 2, 1))
    with pytest.raises(InputError, match="lie on their side"):
        load_digits(save(ones, tmp_path))


def test_an_archive_gives_its_training_set_or_on_request_its_test_set(tmp_path, data, sample):
    with zipfile.ZipFile(tmp_path / "digit-recognizer.zip", "w") as archive:
        archive.writestr("__MACOSX/._train.csv", "junk")
        archive.writestr("sample_submission.csv", "ImageId,Label\n1,0\n")
        for name in ("test.csv", "train.csv"):
            archive.write(data / name, name)
    assert_same(load_digits(tmp_path / "digit-recognizer.zip"), sample[:1500])
    assert_same(load_test_digits(tmp_path), Digits(sample.images[1500:1800]))


def test_kaggles_files_win_over_mnists(tmp_path, sample):
    FORMS["idx"](sample[:20], tmp_path)
    (tmp_path / "kaggle").mkdir()
    FORMS["kaggle"](sample[20:50], tmp_path / "kaggle")
    assert_same(load_digits(tmp_path), sample[20:50])


def test_a_broken_archive_matters_only_if_it_may_be_the_data(tmp_path, sample):
    (tmp_path / "holiday.zip").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match=r"holiday\.zip is damaged"):
        load_digits(tmp_path)
    FORMS["idx"](sample[:20], tmp_path)
    assert_same(load_digits(tmp_path), sample[:20])
    (tmp_path / "digit-recognizer.zip").write_text("<html>")
    with pytest.raises(InputError, match=r"digit-recognizer\.zip is not an archive"):
        load_digits(tmp_path)


def test_two_training_sets_are_not_chosen_between(tmp_path, sample):
    for name in ("a_train.csv", "b_train.csv"):
        as_csv(name=name)(sample[:20], tmp_path)
    with pytest.raises(InputError, match="more than one set"):
        load_digits(tmp_path)


def test_a_folder_of_pictures(tmp_path, sample, run):
    digits = sample[np.argsort(sample.labels[:30], kind="stable")]
    for row, (image, label) in enumerate(zip(digits.images, digits.labels, strict=True)):
        (tmp_path / str(label)).mkdir(exist_ok=True)
        either_way = image if row % 2 else 255 - image
        Image.fromarray(either_way).save(tmp_path / f"{label}/{row:02}.png")
    samples.photograph(samples.write("9")).save(tmp_path / "9/photo.jpg")
    loaded = load_digits(tmp_path)
    assert_same(loaded[:30], digits)
    assert run.predict(loaded.images[30:]).argmax() == loaded.labels[30] == 9


def test_a_header_that_claims_too_much_is_refused_unread(tmp_path):
    (tmp_path / "huge").write_bytes(struct.pack(">4I", 0x803, 3_000_000, 28, 28))
    with pytest.raises(InputError, match="limit is 2,000,000 images"):
        load_digits(tmp_path / "huge")


@pytest.mark.parametrize("form", ["kaggle", "gzip", "zip", "npz"])
def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, sample, monkeypatch, form):
    monkeypatch.setattr(files, "MAX_BYTES", 15_000)
    with pytest.raises(InputError, match="too large"):
        load_digits(FORMS[form](sample[:20], tmp_path))
