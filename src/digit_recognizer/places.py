"""Where `input/` and `output/` are, so that Jupyter, papermill and `digits` find the same ones."""

import json
import os
from importlib import metadata
from pathlib import Path
from urllib.parse import urlparse

from digit_recognizer.kernel import in_notebook

KAGGLE_INPUTS = (
    Path("/kaggle/input/competitions/digit-recognizer"),
    Path("/kaggle/input/digit-recognizer"),
)
KAGGLE_OUTPUT = Path("/kaggle/working")


def home() -> Path:
    """The folder that holds `input/` and `output/`."""
    if chosen := os.environ.get("DIGITS_HOME"):
        return Path(chosen).absolute()
    here = Path.cwd()
    # papermill runs a notebook in its caller's folder, and does not say where the notebook is.
    candidates = [here, *here.parents, *(_installed_from() if in_notebook() else [])]
    checkouts = (each for each in candidates if (each / "src" / "digit_recognizer").is_dir())
    return next(checkouts, here)


def kaggle_input() -> Path | None:
    """The competition's folder, inside a Kaggle notebook."""
    folders = () if os.environ.get("DIGITS_HOME") else KAGGLE_INPUTS
    return next((folder for folder in folders if folder.is_dir()), None)


def default_output() -> Path:
    return KAGGLE_OUTPUT if kaggle_input() else home() / "output"


def resolve(path: str | os.PathLike[str]) -> Path:
    """A path that a user typed. In Jupyter, `output/runs` means what it means in the README."""
    path = Path(path).expanduser()
    beside_notebooks = in_notebook() and Path.cwd() == home() / "notebooks"
    from_home = beside_notebooks and not path.exists() and path.parts[:1] != ("..",)
    return home() / path if from_home else path


def shown(path: object) -> str:
    """A path as short as it can be without misleading."""
    base = home() if in_notebook() else Path.cwd()
    full = Path(str(path)).absolute()
    return full.relative_to(base).as_posix() if full.is_relative_to(base) else str(full)


def _installed_from() -> list[Path]:
    """The folder that pip was pointed at, which it records (PEP 610)."""
    from urllib.request import url2pathname  # Slow to import, and only notebooks come here.

    record = metadata.distribution("digit-recognizer").read_text("direct_url.json")
    url = urlparse(json.loads(record)["url"] if record else "")
    return [Path(url2pathname(url.path))] if url.scheme == "file" else []
