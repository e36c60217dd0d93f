"""The time and the peak memory of a command."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from threading import Thread

import psutil

DIGITS = [sys.executable, "-m", "digit_recognizer"]


def measure(*command, interval=0.1):
    """Seconds, and the most megabytes that it and its workers held together at any look."""
    peak = 0

    def watch():
        nonlocal peak
        while process.returncode is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(interval)

    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=subprocess.STDOUT)
        Thread(target=watch, daemon=True).start()
        if process.wait():
            log.seek(0)
            sys.exit(log.read())
        return time.perf_counter() - start, peak / 2**20
