"""A trained network on ONNX Runtime, which starts in a tenth of TensorFlow's time."""

import numpy as np
import onnxruntime

from digit_recognizer.data.digits import CLASSES, SIDE, Images, Probabilities
from digit_recognizer.errors import InputError

_BATCH = 128  # Few enough images that a layer's output stays in the CPU's cache.

onnxruntime.disable_telemetry_events()


class Network:
    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3  # errors only
        # Threads that spin between calls would hold the cores that the next model or picture needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def predict(self, images: Images) -> Probabilities:
        """Ten probabilities for each image."""
        if images.dtype != np.uint8 or images.shape[1:] != (SIDE, SIDE):
            raise InputError(
                f"Images must be uint8 and N x {SIDE} x {SIDE}, not {images.dtype} {images.shape}."
            )
        probabilities = np.empty((len(images), CLASSES), np.float32)
        for start in range(0, len(images), _BATCH):
            rows = slice(start, start + _BATCH)
            probabilities[rows] = self._session.run(None, {"images": images[rows]})[0]
        return probabilities
