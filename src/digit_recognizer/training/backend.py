"""TensorFlow and Keras, started quietly, and the number format that suits this machine."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def quietly() -> Iterator[None]:
    """Mute the C++ log lines that no setting reaches."""
    sys.stderr.flush()
    stderr = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
gc.disable()  # The collector would keep walking a million new objects, which all stay alive.
try:
    with quietly():
        import keras
        import tensorflow as tf

        HAS_GPU = bool(tf.config.list_physical_devices("GPU"))
finally:
    gc.freeze()
    gc.enable()

tf.get_logger().setLevel("ERROR")
if HAS_GPU:
    tf.config.experimental.enable_op_determinism()

__all__ = ["HAS_GPU", "fastest_precision", "keras", "quietly", "tf"]


def fastest_precision(cpu_info: Path = Path("/proc/cpuinfo")) -> str:
    """bfloat16 where oneDNN can use the CPU's own instructions for it; emulated, it is far slower.

    Asking the CPU, instead of timing both, makes the same choice on every run.
    """
    held_back = os.environ.get("TF_ENABLE_ONEDNN_OPTS", "1").lower() in ("0", "false") or any(
        os.environ.get(limit, "ALL") != "ALL"
        for limit in ("ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA")
    )
    able = cpu_info.exists() and "avx512_bf16" in cpu_info.read_text().split()
    return "mixed_bfloat16" if able and not held_back and not HAS_GPU else "float32"
