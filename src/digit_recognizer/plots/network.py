"""Figures of what goes on inside a network."""

import numpy as np
from matplotlib.figure import Figure

from digit_recognizer.data.digits import Images
from digit_recognizer.plots.style import image_grid, new_figure, show_image


def matrices(title: str, named: dict[str, np.ndarray]) -> Figure:
    """Small matrices side by side, at one scale, with their numbers written in."""
    tables = {name: np.atleast_2d(matrix) for name, matrix in named.items()}
    widths = [table.shape[1] for table in tables.values()]
    height = max(len(table) for table in tables.values())
    size = (max(6, 0.42 * sum(widths) + 0.6 * len(widths)), 0.42 * height + 0.9)
    figure, panels = new_figure(
        title, 1, len(tables), size=size, width_ratios=widths, gridspec_kw={"wspace": 0.1}
    )
    for panel, (name, table) in zip(panels, tables.items(), strict=True):
        reach = 2 * max(1, np.abs(table).max())
        panel.pcolormesh(table, cmap="RdBu", vmin=-reach, vmax=reach, edgecolor="#bbbbbb", lw=0.5)
        for (row, column), value in np.ndenumerate(table):
            panel.text(column + 0.5, row + 0.5, f"{value + 0:.3g}", ha="center", va="center")
        panel.set(aspect="equal", ylim=(len(table), 0))
        panel.set_title(name, fontsize=10)
        panel.set_axis_off()
    return figure


def filters(kernels: np.ndarray) -> Figure:
    """`kernels` is filters x height x width."""
    title = "The first layer's filters: blue weights are positive, red negative"
    figure, panels = image_grid(title, len(kernels), columns=16)
    for panel, kernel in zip(panels, kernels, strict=True):
        panel.imshow(kernel, cmap="RdBu", vmin=-abs(kernel).max(), vmax=abs(kernel).max())
    return figure


def feature_maps(maps: dict[str, np.ndarray], count: int = 10) -> Figure:
    """For each layer's height x width x channels, its most active channels."""
    title = "Feature maps, layer by layer: brighter is more active"
    figure, panels = new_figure(title, len(maps), count, size=(9, 0.5 + 0.85 * len(maps)))
    for panel in panels:
        panel.set_axis_off()
    for row, (name, layer) in enumerate(maps.items()):
        strip = panels[row * count : (row + 1) * count]
        for panel, channel in zip(strip, np.argsort(-layer.sum(axis=(0, 1))), strict=False):
            panel.imshow(layer[..., channel], cmap="magma", vmin=min(0, layer.min()))
        label = f"{name}\n{' x '.join(map(str, layer.shape))}"
        strip[0].text(-0.1, 0.5, label, ha="right", va="center", transform=strip[0].transAxes)
    return figure


def evidence(images: Images, guesses: np.ndarray, effects: np.ndarray) -> Figure:
    title = "Which pixels decided: blue ink supports the answer, red ink speaks against it"
    figure, panels = new_figure(title, 2, len(images), size=(9, 0.8 + 18 / len(images)))
    for column, (image, guess, effect) in enumerate(zip(images, guesses, effects, strict=True)):
        show_image(panels[column], image, f"read as {guess}")
        panel, reach = panels[len(images) + column], abs(effect).max()
        panel.imshow(effect, cmap="RdBu", vmin=-reach, vmax=reach)
        panel.contour(image, [127], colors="black", linewidths=0.6)
        panel.set_axis_off()
    return figure
