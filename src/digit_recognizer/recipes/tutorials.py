"""Five networks that beginners meet in tutorials, with their original settings."""

from typing import Any

from digit_recognizer.recipes.recipe import Layer, Network, Optimizer, Recipe, Schedule, layer

MAX_POOL = layer("MaxPooling2D", pool_size=2)
AVERAGE_POOL = layer("AveragePooling2D", pool_size=2)
FLATTEN = layer("Flatten")


def _keras_object(kind: str, **options: float) -> dict[str, Any]:
    return {"class_name": kind, "config": options}


def _two_convolutions(hidden_units: int, *, bias: float, **options: Any) -> Network:
    """The network of TensorFlow 1's own tutorial."""
    options["kernel_initializer"] = _keras_object("TruncatedNormal", stddev=0.1)
    options["bias_initializer"] = _keras_object("Constant", value=bias)
    convolution = {"kernel_size": 5, "padding": "same", "activation": "relu", **options}
    return (
        *(layer("Conv2D", filters=32, **convolution), MAX_POOL),
        *(layer("Conv2D", filters=64, **convolution), MAX_POOL),
        FLATTEN,
        layer("Dense", units=hidden_units, activation="relu", **options),
        layer("Dropout", rate=0.5),
        layer("Dense", units=10, **options),
    )


def _lenet5(activation: str | None, *, convolution_bias: bool) -> Network:
    def as_in_pytorch(kind: str, fan_in: int, **options: Any) -> Layer:
        start = _keras_object("RandomUniform", minval=-(fan_in**-0.5), maxval=fan_in**-0.5)
        return layer(kind, kernel_initializer=start, bias_initializer=start, **options)

    convolution = {"kernel_size": 5, "activation": activation, "use_bias": convolution_bias}
    return (
        *(as_in_pytorch("Conv2D", 25, filters=6, padding="same", **convolution), MAX_POOL),
        *(as_in_pytorch("Conv2D", 150, filters=16, **convolution), MAX_POOL),
        FLATTEN,
        as_in_pytorch("Dense", 400, units=120, activation=activation),
        as_in_pytorch("Dense", 120, units=84, activation=activation),
        as_in_pytorch("Dense", 84, units=10),
    )


CLASSIC = Recipe(
    name="classic",
    network=_two_convolutions(1024, bias=0.1),
    optimizer=Optimizer("adam", 1e-4),
    steps=2500,
    batch_size=50,
    split="first",
    validate="1, 2 ... 10, 20 ...",
)

AVERAGED = Recipe(
    name="averaged",
    network=_two_convolutions(512, bias=0, kernel_regularizer=_keras_object("L2", l2=5e-5)),
    optimizer=Optimizer("sgd", 0.005, momentum=0),
    schedule=Schedule(decay_per_epoch=0.99),
    moving_average=0.99,
    steps=50_000,
    batch_size=100,
    validation_size=5000,
    split="first",
    checkpoint_steps=100,
)

LENET5 = Recipe(
    name="lenet5",
    network=_lenet5("tanh", convolution_bias=False),
    pixel_range=(-1, 1),
    optimizer=Optimizer("sgd", 0.001, momentum=0.9),
    epochs=5,
    batch_size=64,
)

LENET5_LINEAR = Recipe(
    name="lenet5-linear",
    network=_lenet5(None, convolution_bias=True),
    optimizer=Optimizer("sgd", 0.01, momentum=0),
    epochs=101,
    batch_size=50,
    shuffle=False,
    split="last",
    checkpoint_steps=1000,
)

AVGPOOL = Recipe(
    name="avgpool",
    network=(
        layer("Conv2D", filters=16, kernel_size=3, activation="relu"),
        layer("Dropout", rate=0.2),
        layer("Conv2D", filters=32, kernel_size=3, activation="relu"),
        layer("Dropout", rate=0.2),
        AVERAGE_POOL,
        layer("Dropout", rate=0.2),
        layer("Conv2D", filters=64, kernel_size=3, activation="relu"),
        AVERAGE_POOL,
        FLATTEN,
        layer("Dense", units=512, activation="relu"),
        layer("Dense", units=10),
    ),
    output="sigmoid",
    optimizer=Optimizer("adam", 1e-3),
    epochs=100,
    batch_size=256,
    checkpoint_steps=200,
)
