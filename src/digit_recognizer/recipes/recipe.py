"""What a recipe is: plain data, which one trainer runs and a run folder stores as JSON."""

import json
import math
from dataclasses import asdict, field, replace
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field
from pydantic.dataclasses import dataclass

from digit_recognizer.checked import STRICT, Checked
from digit_recognizer.errors import InputError

Share = Annotated[float, Field(ge=0, lt=1)]
Amount = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=0)]
PositiveAmount = Annotated[float, Field(gt=0)]
PositiveCount = Annotated[int, Field(gt=0)]


@dataclass(frozen=True, config=STRICT)
class Layer(Checked):
    """The name of a class in `keras.layers`, and its arguments."""

    kind: str
    # Held as JSON would hold them, so that a recipe equals its own saved copy.
    options: Annotated[dict[str, Any], BeforeValidator(lambda x: json.loads(json.dumps(x)))]


def layer(kind: str, **options: Any) -> Layer:
    """Describe a Keras layer without importing Keras: `layer("Dense", units=10)`."""
    return Layer(kind, options)


def _describe(given: Any) -> Any:
    """Let a network be written with real Keras layers too."""
    if not hasattr(given, "get_config"):
        return given
    kind = type(given)
    if not kind.__module__.startswith("keras.") or kind.__name__ == "Lambda":
        raise InputError(
            f"A {kind.__name__} layer carries Python code, which a saved run never holds. "
            "Build the network from the other layers in keras.layers."
        )
    options = given.get_config()
    return Layer(kind.__name__, {key: options[key] for key in options.keys() - {"name", "dtype"}})


Network = tuple[Annotated[Layer, BeforeValidator(_describe)], ...]


@dataclass(frozen=True, config=STRICT)
class Optimizer(Checked):
    """How a gradient becomes a step. "muon" takes the inner kernels and leaves Adam the rest."""

    kind: Literal["adam", "sgd", "muon"] = "adam"
    learning_rate: PositiveAmount = 1e-3
    momentum: Share = 0.9
    square_momentum: Share = 0.999  # Adam's second beta
    adam_share: PositiveAmount = 0.1  # beside Muon, Adam's rate as a share of `learning_rate`
    weight_decay: Amount = 0.0  # kernels shrink by this times the rate at each step, as in AdamW


@dataclass(frozen=True, config=STRICT)
class Schedule(Checked):
    """How the learning rate moves. The default keeps it constant."""

    warm_up: Share = 0.0  # the share of training over which it rises from zero
    cool_down: Annotated[float, Field(ge=0, le=1)] = 0.0  # the share over which it falls to zero
    decay_per_epoch: PositiveAmount = 1.0

    def factor(self, step: int, total_steps: int, steps_per_epoch: int) -> float:
        """What multiplies the learning rate at `step`, counted from 0."""
        rising = (step + 1) / (self.warm_up * total_steps) if self.warm_up else 1
        falling = (total_steps - step) / (self.cool_down * total_steps) if self.cool_down else 1
        return min(1, rising, falling) * self.decay_per_epoch ** (step // steps_per_epoch)


@dataclass(frozen=True, config=STRICT)
class Augmentation(Checked):
    """The largest random change of each kind that is made to a training image."""

    rotation: Amount = 0.0  # degrees
    zoom: Share = 0.0  # each axis on its own
    shear: Amount = 0.0
    shift: Amount = 0.0  # pixels
    elastic: Amount = 0.0  # pixels, of a smooth random bend
    stroke: Share = 0.0  # pixels added to or taken from the strokes' width
    ease_off: Share = 0.0  # the last share of training, over which all of these fade out

    def strength(self, progress: float) -> float:
        """From 1 down to 0, at `progress` through training."""
        return min(1.0, (1 - progress) / self.ease_off) if self.ease_off else 1.0


@dataclass(frozen=True, config=STRICT, kw_only=True)
class Recipe(Checked):
    """Everything that decides a run, except the data and the seed."""

    name: str = "custom"
    # From a 28 x 28 x 1 image to ten logits. Pixel scaling and softmax are added around it.
    network: Annotated[Network, Field(min_length=1)]
    pixel_range: tuple[float, float] = (0.0, 1.0)
    output: Literal["softmax", "sigmoid"] = "softmax"  # the loss is the matching cross-entropy
    label_smoothing: Share = 0.0

    optimizer: Optimizer = field(default_factory=Optimizer)
    schedule: Schedule = field(default_factory=Schedule)
    augmentation: Augmentation | None = None
    moving_average: Share = 0.0  # predict with an average of the weights that decays by this

    # Training lasts for the longer of the two, so `steps` is a floor for small data.
    epochs: Amount = 0.0
    steps: Count = 0
    batch_size: PositiveCount = 128
    shuffle: bool = True
    hard_share: Share = 0.0  # of each later epoch, the share drawn from the hardest images

    members: PositiveCount = 1  # how many networks are trained and averaged
    other_networks: tuple[Network, ...] = ()  # members take `network` and these in turn
    average_shifts: bool = False  # also predict each image moved a pixel each way, and average

    validation_size: Count = 2000
    split: Literal["stratified", "first", "last"] = "stratified"
    validate: Literal["never", "each epoch", "1, 2 ... 10, 20 ..."] = "each epoch"
    checkpoint_steps: PositiveCount = 500

    def __post_init__(self) -> None:
        if not (self.epochs or self.steps):
            raise InputError("A recipe needs a length: give it epochs or steps.")

    def steps_per_epoch(self, rows: int) -> int:
        return math.ceil(rows / self.batch_size)

    def total_steps(self, rows: int) -> int:
        return max(self.steps, math.ceil(self.epochs * self.steps_per_epoch(rows)))

    @property
    def validates_early(self) -> bool:
        return self.validate == "1, 2 ... 10, 20 ..."

    def validates_after(self, step: int, rows: int) -> bool:
        """Whether the validation rows are scored after `step`, counted from 1."""
        if self.validate == "never":
            return False
        interval = (
            10 ** (len(str(step)) - 1) if self.validates_early else self.steps_per_epoch(rows)
        )
        return step % interval == 0 or step == self.total_steps(rows)

    def network_of(self, member: int) -> Network:
        networks = (self.network, *self.other_networks)
        return networks[member % len(networks)]

    def override(
        self,
        *,
        epochs: float | None = None,
        learning_rate: float | None = None,
        dropout: float | None = None,
        **fields: int | None,
    ) -> "Recipe":
        """A copy with the given values changed. None leaves a value as it is."""
        changes: dict[str, Any] = {key: new for key, new in fields.items() if new is not None}
        if epochs is not None:
            changes |= {"epochs": epochs, "steps": 0}
        if learning_rate is not None:
            changes["optimizer"] = replace(self.optimizer, learning_rate=learning_rate)
        if dropout is not None:
            changes["network"] = _with_dropout(self.network, dropout)
            changes["other_networks"] = [_with_dropout(n, dropout) for n in self.other_networks]
        return replace(self, **changes)

    def to_json(self) -> dict[str, Any]:
        """The form that `Recipe(**saved)` reads back."""
        return asdict(self)


def _with_dropout(network: Network, rate: float) -> Network:
    if all(each.kind != "Dropout" for each in network):
        raise InputError("dropout cannot be set: this recipe's network has no dropout layer.")
    return tuple(
        Layer(each.kind, each.options | {"rate": rate}) if each.kind == "Dropout" else each
        for each in network
    )
