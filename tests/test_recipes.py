import json
from dataclasses import replace

import numpy as np
import pytest

from digit_recognizer import RECIPES, Augmentation, InputError, Recipe, Schedule, layer, one_hot
from digit_recognizer.data.augment import augment
from digit_recognizer.inside import layer_table
from digit_recognizer.runs.network import Network
from digit_recognizer.training import backend
from digit_recognizer.training.backend import keras
from digit_recognizer.training.dealer import Dealer
from digit_recognizer.training.export import to_onnx
from digit_recognizer.training.learner import Learner
from digit_recognizer.training.model import build_fast_model, build_model

TWO_CONVOLUTIONS = [(28, 28, 32), (14, 14, 32), (14, 14, 64), (7, 7, 64), (3136,)]
LENET = [(28, 28, 6), (14, 14, 6), (10, 10, 16), (5, 5, 16), (400,), (120,), (84,), (10,)]
AVGPOOL = [(26, 26, 16), (24, 24, 32), (12, 12, 32), (10, 10, 64), (5, 5, 64), (1600,), (512,)]


@pytest.mark.parametrize(
    ("name", "shapes", "parameters"),
    [
        ("classic", [*TWO_CONVOLUTIONS, (1024,), (10,)], 832 + 51_264 + 3_212_288 + 10_250),
        ("averaged", [*TWO_CONVOLUTIONS, (512,), (10,)], 832 + 51_264 + 1_606_144 + 5_130),
        ("lenet5", LENET, 150 + 2_400 + 48_120 + 10_164 + 850),
        ("lenet5-linear", LENET, 156 + 2_416 + 48_120 + 10_164 + 850),
        ("avgpool", [*AVGPOOL, (10,)], 160 + 4_640 + 18_496 + 819_712 + 5_130),
    ],
)
def test_the_tutorial_networks(name, shapes, parameters):
    table = layer_table(RECIPES[name])
    assert table[2:-1].query("layer != 'Dropout'")["output shape"].tolist() == shapes
    assert table["parameters"].sum() == parameters


def test_default_keeps_its_32_and_64_filters_dropout_and_adam():
    recipe = RECIPES["default"]
    assert {each.options["filters"] for each in recipe.network if each.kind == "Conv2D"} == {32, 64}
    assert any(each.kind == "Dropout" and each.options["rate"] for each in recipe.network)
    assert recipe.optimizer.kind == "adam"


@pytest.mark.parametrize("name", RECIPES)
def test_each_recipe_survives_json_and_learns(name, sample):
    recipe = Recipe(**json.loads(json.dumps(RECIPES[name].to_json())))
    assert recipe == RECIPES[name]
    learner, batch = Learner(recipe, 0, 0), sample[:16]
    losses = [
        learner.learn(batch.images, one_hot(batch.labels), 1, n)[0].mean() for n in range(1, 13)
    ]
    assert np.mean(losses[-3:]) < np.mean(losses[:3])


def test_averaged_decays_its_rate_once_an_epoch():
    recipe = RECIPES["averaged"]
    assert recipe.steps_per_epoch(55_000) == 550
    factors = [recipe.schedule.factor(step, 50_000, 550) for step in (0, 549, 550, 1100)]
    assert factors == pytest.approx([1, 1, 0.99, 0.9801])


def test_warm_up_and_cool_down():
    factors = [Schedule(warm_up=0.2, cool_down=0.5).factor(step, 10, 10) for step in range(10)]
    assert factors == pytest.approx([0.5, 1, 1, 1, 1, 1, 0.8, 0.6, 0.4, 0.2])


def test_averaged_penalises_kernels_and_not_biases():
    model = build_model(RECIPES["averaged"])
    model.set_weights([np.full(weight.shape, 0.1) for weight in model.weights])
    kernel_weights = 800 + 51_200 + 1_605_632 + 5_120
    assert float(sum(model.losses)) == pytest.approx(1e-4 * kernel_weights * 0.01 / 2, rel=1e-3)


def test_the_penalty_and_the_moving_average_by_hand():
    """On a blank image only the penalty moves a kernel, by rate x 2 x l2 x itself: to 0.9 of it."""
    options = {
        "kernel_initializer": "ones",
        "kernel_regularizer": {"class_name": "L2", "config": {"l2": 10}},
    }
    network = layer("Flatten"), layer("Dense", units=10, **options)
    learner = Learner(replace(RECIPES["averaged"], network=network), 0, 0)
    first = 2 / 11 * 1 + 9 / 11 * 0.9
    second = 3 / 12 * first + 9 / 12 * 0.81
    capped = 0.99 * second + 0.01 * 0.729
    for count, own, average in ((1, 0.9, first), (2, 0.81, second), (5000, 0.729, capped)):
        learner.learn(np.zeros((1, 28, 28), np.uint8), one_hot(np.array([0])), 1, count)
        assert learner.model.get_weights()[0] == pytest.approx(own, rel=1e-5)
        assert learner.weights()[0] == pytest.approx(average, rel=1e-5)


def test_classic_validates_at_1_2_10_20_100():
    steps = [step for step in range(1, 2501) if RECIPES["classic"].validates_after(step, 40_000)]
    assert steps == [*range(1, 10), *range(10, 100, 10), *range(100, 1000, 100), 1000, 2000, 2500]


def test_the_fast_layers_compute_what_the_stock_ones_do(sample, monkeypatch):
    monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", "0")  # for float32
    recipe = RECIPES["default"].override(dropout=0)
    fast, stock = build_fast_model(recipe), build_model(recipe)
    stock.set_weights(fast.get_weights())
    for training in (True, False):
        expected = stock(sample.images[:256], training=training)
        got = keras.ops.softmax(fast(sample.images[:256], training=training))
        np.testing.assert_allclose(got, expected, atol=1e-3)


def test_fast_dropout_drops_its_share_and_keeps_the_mean():
    network = layer("Dropout", rate=0.25), layer("Flatten"), layer("Dense", units=10)
    dropout = build_fast_model(Recipe(network=network, steps=1)).layers[2]
    ones = keras.ops.ones((200, 28, 28, 1))
    once, again = (np.asarray(dropout(ones, training=True), np.float32) for _ in range(2))
    assert (once == 0).mean() == pytest.approx(0.25, abs=0.01)
    assert once.mean() == pytest.approx(1, abs=0.02)
    assert (once != again).any()


@pytest.mark.parametrize(
    ("flags", "setting", "precision"),
    [
        ("avx2 avx512_bf16", {}, "mixed_bfloat16"),
        ("avx2 avx512f", {}, "float32"),
        ("avx512_bf16", {"TF_ENABLE_ONEDNN_OPTS": "0"}, "float32"),
        ("avx512_bf16", {"ONEDNN_MAX_CPU_ISA": "AVX2"}, "float32"),
    ],
)
def test_bfloat16_only_where_the_cpu_has_it(tmp_path, monkeypatch, flags, setting, precision):
    monkeypatch.setattr(backend, "HAS_GPU", False)
    monkeypatch.setattr(backend.os, "environ", setting)
    (tmp_path / "cpuinfo").write_text(f"flags : {flags}\n")
    assert backend.fastest_precision(tmp_path / "cpuinfo") == precision


def test_the_first_epoch_has_every_row_and_later_rounds_the_hardest():
    dealer = Dealer(replace(RECIPES["default"], batch_size=100, hard_share=0.5), 1000)
    random = np.random.default_rng(0)
    assert sorted(np.concatenate([dealer.deal(step, random) for step in range(10)])) == [
        *range(1000)
    ]
    dealer.note(np.arange(100), np.ones(100))
    assert {*range(100)} <= {*dealer.deal(10, random), *dealer.deal(11, random)}


def test_augmentation_moves_ink_no_further_than_its_limit():
    dot = np.zeros((300, 28, 28), np.uint8)
    dot[:, 14, 14] = 255
    random = np.random.default_rng(0)
    assert (augment(dot, Augmentation(rotation=20, shift=3), random, strength=0) == dot).all()
    _, rows, columns = np.nonzero(augment(dot, Augmentation(shift=3), random))
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (11, 17, 11, 17)


def test_real_keras_layers_make_a_recipe_but_python_code_does_not():
    recipe = Recipe(network=[keras.layers.Flatten(), keras.layers.Dense(10)], epochs=1)
    assert layer_table(recipe)["parameters"].sum() == 7850
    with pytest.raises(InputError, match="carries Python code"):
        Recipe(network=[keras.layers.Lambda(abs)], epochs=1)


def test_onnx_agrees_with_keras_on_gelu_and_on_layers_that_only_act_in_training(sample):
    network = [
        layer("RandomRotation", factor=0.1),
        layer("Conv2D", filters=4, kernel_size=3, activation="gelu"),
        layer("Flatten"),
        layer("Dense", units=10),
    ]
    model, images = build_model(Recipe(network=network, epochs=1)), sample.images[:5]
    exported = Network(to_onnx(model)).predict(images)
    np.testing.assert_allclose(exported, model.predict_on_batch(images), atol=1e-5)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ([layer("Flatten")], "must end in 10 logits"),
        ([layer("Dens")], "cannot make the layer Dens"),
    ],
)
def test_a_network_that_cannot_work_is_refused(network, message):
    with pytest.raises(InputError, match=message):
        build_model(Recipe(network=network, epochs=1))
