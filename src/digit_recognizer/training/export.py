"""Saving a trained model, for Keras and for ONNX Runtime."""

import logging
from pathlib import Path

from digit_recognizer.atomic import replacing
from digit_recognizer.data.digits import SIDE
from digit_recognizer.errors import InputError
from digit_recognizer.runs.network import Network
from digit_recognizer.training.backend import keras, quietly, tf

with quietly():
    import onnx
    import tf2onnx

logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)


def export(model: keras.Model, folder: Path) -> Network:
    with replacing(folder / "model.keras") as scratch:
        model.save(scratch)
    converted = to_onnx(model)
    with replacing(folder / "model.onnx") as scratch:
        scratch.write_bytes(converted)
    return Network(converted)


def to_onnx(model: keras.Model) -> bytes:
    forward = tf.function(lambda images: model(images), autograph=False)
    signature = [tf.TensorSpec((None, SIDE, SIDE), tf.uint8, name="images")]
    with quietly():
        graph, _ = tf2onnx.convert.from_function(forward, signature, opset=17)
    # tf2onnx copies an op that it cannot translate, and ONNX Runtime would then refuse the file.
    if unknown := {node.op_type for node in graph.graph.node if not onnx.defs.has(node.op_type)}:
        raise InputError(f"ONNX has nothing like the network's {', '.join(sorted(unknown))}.")
    return bytes(graph.SerializeToString())
