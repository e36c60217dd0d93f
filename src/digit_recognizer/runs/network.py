"""A trained network on ONNX Runtime, which starts in a tenth of TensorFlow's time."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime

from digit_recognizer.data.digits import CLASSES, SIDE, Images, Probabilities
from digit_recognizer.errors import InputError

_BATCH = 64  # Few enough images that a layer's output stays in the CPU's cache.

onnxruntime.disable_telemetry_events()


class Network:
    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3  # errors only
        options.intra_op_num_threads = 1  # A batch for each core beats sharing out each layer.
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def predict(self, images: Images) -> Probabilities:
        """Ten probabilities for each image."""
        if images.dtype != np.uint8 or images.shape[1:] != (SIDE, SIDE):
            raise InputError(
                f"Images must be uint8 and N x {SIDE} x {SIDE}, not {images.dtype} {images.shape}."
            )
        probabilities = np.empty((len(images), CLASSES), np.float32)

        def fill(start: int) -> None:
            rows = slice(start, start + _BATCH)
            probabilities[rows] = self._session.run(None, {"images": images[rows]})[0]

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(fill, range(0, len(images), _BATCH)))
        return probabilities
