"""Figures of how training went, and of what a model gets wrong."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter

from digit_recognizer.data.digits import CLASSES, Digits, Probabilities
from digit_recognizer.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    image_grid,
    new_figure,
    show_image,
)


def curves(
    history: pd.DataFrame, title: str = "Training curves", log_steps: bool = False
) -> Figure:
    """Loss and accuracy, averaged over the members. Training's are means since the last point."""
    steps = history.groupby("step").mean()
    points = steps.index[steps["validation_loss"].notna()]
    if len(points) < 2:
        points = steps.index[:: -max(1, len(steps) // 20)][::-1]
    means = steps.groupby(points[points.searchsorted(steps.index)]).mean()
    x = points if log_steps else steps.loc[points, "epoch"]

    figure, panels = new_figure(title, 1, 2, size=(9, 3.4))
    for panel, measure in zip(panels, ("loss", "accuracy"), strict=True):
        panel.plot(x, means[measure], ".-", color=BLUE, label="training batches")
        if (validation := means[f"validation_{measure}"]).notna().any():
            panel.plot(x, validation, "s--", markersize=4, color=ORANGE, label="validation")
        panel.set(xlabel="step" if log_steps else "epoch", ylabel=measure)
        panel.set_xscale("log" if log_steps else "linear")
    panels[0].legend()
    panels[1].yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def loss_by_batches(history: pd.DataFrame, batches: int = 100) -> Figure:
    means = history.groupby((history["step"] - 1) // batches).agg({"step": "max", "loss": "mean"})
    figure, (panel,) = new_figure(f"Mean loss of each {batches} batches", size=(7, 3))
    panel.plot(means["step"], means["loss"], ".-", color=BLUE)
    panel.set(xlabel="batches", ylabel="training loss")
    return figure


def confusion(counts: np.ndarray) -> Figure:
    figure, (panel,) = new_figure("Confusion matrix: mistakes are shaded", size=(5.5, 5.2))
    mistakes = counts * (1 - np.eye(CLASSES))
    panel.imshow(mistakes, cmap="Oranges", vmin=0, vmax=1.5 * max(1, mistakes.max()))
    for (row, column), count in np.ndenumerate(counts):
        panel.text(column, row, str(count or ""), ha="center", va="center", fontsize=9)
    ticks = range(CLASSES)
    panel.set(xticks=ticks, yticks=ticks, xlabel="predicted digit", ylabel="true digit")
    return figure


def predictions(digits: Digits, probabilities: Probabilities, title: str) -> Figure:
    """Right ones are green with a tick, and wrong ones red with a cross."""
    figure, panels = image_grid(title if len(digits) else f"{title}: none", len(digits), columns=8)
    for panel, image, label, answer in zip(
        panels, digits.images, digits.answers, probabilities, strict=True
    ):
        guess = f"{answer.argmax()} ({answer.max():.0%})"
        if answer.argmax() == label:
            show_image(panel, image, f"✓ {guess}\nlabel {label}", GREEN)
        else:
            show_image(panel, image, f"✗ {guess}\nlabel {label}", RED)
    figure.set_figheight(figure.get_figheight() * 1.15)
    return figure


def worst_mistakes(
    digits: Digits, probabilities: Probabilities, title: str = "The worst mistakes", count: int = 16
) -> Figure:
    """The misread digits whose labels got the least probability."""
    wrong = np.flatnonzero(probabilities.argmax(1) != digits.answers)
    worst = wrong[np.argsort(probabilities[wrong, digits.answers[wrong]])[:count]]
    return predictions(digits[worst], probabilities[worst], title)


def per_class(accuracies: pd.DataFrame) -> Figure:
    """A row for each run, and a column for each digit."""
    figure, (panel,) = new_figure(
        "Accuracy on each digit, in %", size=(9, 1.2 + 0.45 * len(accuracies))
    )
    errors = 1 - accuracies.to_numpy()
    panel.imshow(errors, cmap="Oranges", vmin=0, vmax=1.5 * max(errors.max(), 0.01), aspect="auto")
    for (row, column), error in np.ndenumerate(errors):
        panel.text(column, row, f"{100 * (1 - error):.1f}", ha="center", va="center")
    panel.set_xticks(range(accuracies.shape[1]), accuracies.columns)
    panel.set_yticks(range(len(accuracies)), accuracies.index, parse_math=False)
    panel.set(xlabel="true digit", ylabel="run")
    return figure


def error_against_time(table: pd.DataFrame, bars: str, peers: tuple[str, ...] = ()) -> Figure:
    """Each row has a name, seconds, error, low and high. `bars` says what the last two are."""
    figure, (panel,) = new_figure("Error against training time: lower left is better", size=(8, 4))
    for name, (seconds, error, low, high) in table[["seconds", "error", "low", "high"]].iterrows():
        look = {"color": GREY, "marker": "s"} if name in peers else {"color": BLUE, "marker": "o"}
        spread = [[max(0, error - low)], [max(0, high - error)]]
        panel.errorbar(seconds, error, spread, capsize=3, **look)  # type: ignore[arg-type]
        beside = {"xytext": (7, 3), "textcoords": "offset points", "parse_math": False}
        panel.annotate(str(name), (seconds, error), **beside)  # type: ignore[arg-type]
    panel.set(xscale="log", xlabel="training time (seconds)", ylabel=f"error (bars: {bars})")
    panel.margins(x=0.2)
    panel.set_ylim(bottom=0)
    panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    panel.xaxis.set_major_formatter("{x:g}")
    panel.xaxis.set_minor_formatter(NullFormatter())
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
