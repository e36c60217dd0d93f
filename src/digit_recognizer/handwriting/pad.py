"""Notebook widgets: a pad to draw on, and a button to upload photos."""

import base64
import html
import io
from importlib.resources import files
from typing import Any

import anywidget
import ipywidgets
import traitlets

from digit_recognizer.data.digits import CLASSES
from digit_recognizer.errors import InputError
from digit_recognizer.handwriting.picture import SUFFIXES
from digit_recognizer.handwriting.read import Model, read
from digit_recognizer.plots.handwriting import explanation

_HERE = files("digit_recognizer.handwriting")


class Pad(anywidget.AnyWidget):
    """After each stroke, the browser sends the drawing and gets the ten probabilities back."""

    _esm = (_HERE / "pad.js").read_text()
    _css = (_HERE / "pad.css").read_text()

    drawing = traitlets.Unicode().tag(sync=True)  # a PNG in base64, or nothing
    verdict = traitlets.Unicode("Draw a digit").tag(sync=True)
    probabilities = traitlets.List(traitlets.Float(), [0.0] * CLASSES).tag(sync=True)

    def __init__(self, model: Model = None) -> None:
        super().__init__()
        self._reader = model

    @traitlets.observe("drawing")
    def _read(self, _change: Any) -> None:
        png = base64.b64decode(self.drawing)
        reading = read(io.BytesIO(png), model=self._reader)[0] if png else None
        if reading and reading.digits:
            doubt = "" if reading.sure else " (unsure)"
            self.verdict = f"Read as {' '.join(reading.text.split())}{doubt}"
            self.probabilities = reading.digits[-1].probabilities.tolist()
        else:
            self.verdict, self.probabilities = "Draw a digit", [0.0] * CLASSES


def uploader(model: Model = None) -> ipywidgets.VBox:
    """A button that takes pictures, and shows under itself how each is read."""
    button = ipywidgets.FileUpload(accept=",".join(SUFFIXES), multiple=True)
    results = ipywidgets.VBox()

    def result(name: str, content: bytes) -> ipywidgets.Widget:
        try:
            (reading,) = read(io.BytesIO(content), model=model)
        except InputError as error:
            return ipywidgets.HTML(html.escape(f"{name}: {error}"))
        png = io.BytesIO()
        explanation(reading).savefig(png)
        caption = ipywidgets.HTML(html.escape(f"{name}: {reading.text or 'no digit found'}"))
        return ipywidgets.VBox([caption, ipywidgets.Image(value=png.getvalue(), width=640)])

    def show(_change: Any) -> None:
        results.children = [result(file["name"], bytes(file["content"])) for file in button.value]

    button.observe(show, "value")
    return ipywidgets.VBox([button, results])
