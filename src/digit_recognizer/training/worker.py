"""Setting up a member's process. This runs before that process imports TensorFlow."""

import os
import time
from threading import Thread

import psutil


def prepare_worker(threads: int, parent: int) -> None:
    os.environ["TF_NUM_INTRAOP_THREADS"] = os.environ["TF_NUM_INTEROP_THREADS"] = str(threads)
    Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    """After kill -9 on the parent, a worker must not go on writing into a run that is resumed."""
    first_parent = os.getppid()  # POSIX gives an orphan a new one; Windows does not.
    while os.getppid() == first_parent and psutil.pid_exists(parent):
        time.sleep(0.2)
    os._exit(1)
