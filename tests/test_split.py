import numpy as np
import pytest

from digit_recognizer import Digits, InputError, one_hot, split
from digit_recognizer.data.competition import mnist_sample
from digit_recognizer.runs.seen import image_hashes


@pytest.mark.parametrize("how", ["stratified", "first", "last"])
def test_a_sorted_file_loses_no_class(how):
    training, validation = split(mnist_sample(), 1000, how)
    assert np.bincount(validation.labels).tolist() == [100] * 10
    assert np.bincount(training.labels).tolist() == [400] * 10
    assert not np.isin(image_hashes(validation.images), image_hashes(training.images)).any()


def test_the_tutorials_take_the_first_or_the_last_rows(sample):
    assert (split(sample, 500, "first")[1].images == sample.images[:500]).all()
    assert (split(sample, 500, "last")[1].images == sample.images[-500:]).all()


def test_a_lone_image_of_a_digit_is_trained_on(sample):
    digits = Digits(sample.images[:10], np.array([0] * 9 + [7]))
    assert sorted(split(digits, 8)[0].labels) == [0, 7]
    with pytest.raises(InputError, match="validation_size cannot be 9"):
        split(digits, 9)


def test_one_hot_labels():
    assert one_hot(np.array([2])).tolist() == [[0, 0, 1, 0, 0, 0, 0, 0, 0, 0]]
    assert one_hot(np.array([-1])) == pytest.approx(np.full((1, 10), 0.1))
