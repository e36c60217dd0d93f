"""Kaggle's Digit Recognizer on a laptop CPU, and a reader for your own handwriting."""

from importlib import import_module
from typing import Any

# Each name is imported when it is first used, so that no command waits for another's libraries.
_MODULES = {
    "errors": ("InputError", "TrainingError"),
    "data.digits": ("Digits", "one_hot"),
    "data.load": ("load_digits",),
    "data.frames": ("load_table",),
    "data.split": ("split",),
    "recipes.recipe": ("Augmentation", "Optimizer", "Recipe", "Schedule", "layer"),
    "recipes.catalogue": ("RECIPES",),
    "runs.run": ("Run",),
    "training.train": ("train",),
    "job": ("Job",),
    "handwriting.read": ("read",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
