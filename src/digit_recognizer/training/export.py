"""Saving a trained model, for Keras and for ONNX Runtime."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from digit_recognizer.atomic import replacing
from digit_recognizer.data.digits import SIDE
from digit_recognizer.errors import InputError
from digit_recognizer.runs.network import Network
from digit_recognizer.training.backend import keras, quietly, tf

with quietly():
    import onnx
    import tf2onnx
    from tf2onnx.handler import tf_op

logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)


@tf_op("Erfc")
class _Erfc:
    """GELU is made of this op, which tf2onnx does not know: it is 1 - erf."""

    @classmethod
    def version_9(cls, graph: Any, node: Any, **_: Any) -> None:
        one = graph.make_const(f"{node.name}/one", np.ones((), np.float32))
        erf = graph.make_node("Erf", list(node.input))
        node.type = "Sub"
        graph.replace_inputs(node, [one.output[0], erf.output[0]])


def export(model: keras.Model, folder: Path) -> Network:
    with replacing(folder / "model.keras") as scratch:
        model.save(scratch)
    converted = to_onnx(model)
    with replacing(folder / "model.onnx") as scratch:
        scratch.write_bytes(converted)
    return Network(converted)


def to_onnx(model: keras.Model) -> bytes:
    forward = tf.function(lambda images: model(images, training=False), autograph=False)
    signature = [tf.TensorSpec((None, SIDE, SIDE), tf.uint8, name="images")]
    with quietly():
        graph, _ = tf2onnx.convert.from_function(forward, signature, opset=17)
    # tf2onnx copies an op that it cannot translate, and ONNX Runtime would then refuse the file.
    if unknown := {node.op_type for node in graph.graph.node if not onnx.defs.has(node.op_type)}:
        raise InputError(f"ONNX has nothing like the network's {', '.join(sorted(unknown))}.")
    return bytes(graph.SerializeToString())
