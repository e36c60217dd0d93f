"""What a user can set on the main job, checked before any work is done."""

import os
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic.dataclasses import dataclass

from digit_recognizer.checked import STRICT, Checked
from digit_recognizer.recipes.recipe import Count, PositiveAmount, PositiveCount, Recipe, Share


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"[^./\\\x00-\x1f][^/\\\x00-\x1f]{0,99}", name):
        raise ValueError("it should be 1 to 100 characters, with no slash and no dot at the start")
    return name


def _as_text(path: Any) -> Any:
    return os.fspath(path) if isinstance(path, os.PathLike) else path


Folder = Annotated[str, Field(min_length=1), BeforeValidator(_as_text)]


@dataclass(frozen=True, config=STRICT, kw_only=True)
class Parameters(Checked):
    """None means the default or, for a resumed run, what it began with."""

    input_dir: Folder | None = None
    output_dir: Folder | None = None
    recipe: Annotated[str, Field(min_length=1)] | Recipe | None = None
    name: Annotated[str, AfterValidator(_folder_name)] | None = None
    resume: bool = False
    seed: Count | None = None
    validation_size: Count | None = None
    dask: str | None = None

    # Overrides of the recipe.
    epochs: Annotated[PositiveAmount, Field(le=10_000)] | None = None
    batch_size: PositiveCount | None = None
    learning_rate: PositiveAmount | None = None
    dropout: Share | None = None
    members: Annotated[PositiveCount, Field(le=100)] | None = None
