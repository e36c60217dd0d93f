"""What differs when the code runs in a notebook."""

import ast
import sys
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

from digit_recognizer.errors import InputError


def _shell() -> Any:
    # IPython's being loaded proves nothing: Keras imports it, perhaps in another thread right now.
    return sys.modules["IPython"].get_ipython() if "ipykernel.zmqshell" in sys.modules else None


def in_notebook() -> bool:
    return _shell() is not None


def is_headless() -> bool:
    """Whether a program such as papermill runs the notebook, so that nobody sees its cells."""
    request = getattr(_shell(), "parent_header", None) or {}
    return request.get("content", {}).get("allow_stdin") is False


def check_parameters() -> None:
    """Refuse a misspelt papermill parameter, which papermill itself only warns about."""
    cells = _shell().user_ns["In"] if in_notebook() else []
    for declared, injected in pairwise(cells):
        if injected.startswith("# Parameters\n"):
            known = _assigned(declared)
            for name in _assigned(injected):
                if name not in known and not name.startswith("PAPERMILL_"):
                    nearest = " or ".join(get_close_matches(name, known) or known)
                    raise InputError(f"There is no parameter {name!r}. Did you mean {nearest}?")


def as_list(parameter: object) -> list[str]:
    """`papermill -p` cannot pass a list, so "quick,classic" stands for one."""
    items = parameter if isinstance(parameter, list | tuple) else str(parameter or "").split(",")
    return [str(item).strip() for item in items if str(item).strip()]


def _assigned(cell: str) -> list[str]:
    names = (node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]
