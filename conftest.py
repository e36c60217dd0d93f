"""Keeps every test and notebook away from the user's input/ and output/, and sets up nbval."""

import json
import os
import tempfile
from pathlib import Path

import pytest

SANITISERS = Path(__file__).parent / "tests" / "nbval.cfg"
REFRESH = (
    "The tests run each notebook on practice data, and compare with the outputs stored in it.\n"
    "If you saved it after running it on your own data, or changed what it prints, those differ.\n"
    "To store fresh ones, run: make notebooks"
)


def pytest_configure(config):
    home = tempfile.TemporaryDirectory(prefix="digits-tests-")
    config.add_cleanup(home.cleanup)
    os.environ["DIGITS_HOME"] = home.name
    config.option.nbval_sanitize_with = config.option.nbval_sanitize_with or str(SANITISERS)


def pytest_ignore_collect(collection_path):
    """papermill's executed copies are results, wherever they were saved."""
    if collection_path.suffix == ".ipynb":
        return "papermill" in json.loads(collection_path.read_bytes())["metadata"] or None
    return None


def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):  # A table's plain text is compared instead.
        collector.skip_compare += ("stderr", "text/html")


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter):
    if any(".ipynb" in report.nodeid for report in terminalreporter.stats.get("failed", [])):
        terminalreporter.section("why a notebook may no longer compare")
        terminalreporter.line(REFRESH)
