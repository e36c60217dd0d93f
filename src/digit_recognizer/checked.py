"""A base for dataclasses that check their own fields."""

from collections.abc import Callable
from typing import Any

from pydantic import ConfigDict, ValidationError, model_validator

from digit_recognizer.errors import InputError

# papermill passes the name 2024 as a number, and false as a string; pydantic converts both.
STRICT = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class Checked:
    """Makes a pydantic dataclass refuse a bad value with an `InputError` that names the field."""

    @model_validator(mode="wrap")
    @classmethod
    def _refuse_plainly(cls, values: Any, build: Callable[[Any], Any]) -> Any:
        try:
            return build(values)
        except ValidationError as error:
            fault = error.errors()[0]
            name = fault["loc"][0] if fault["loc"] else cls.__name__
            given = "" if fault["type"] == "missing" else f" cannot be {fault['input']!r}"
            reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            raise InputError(f"{name}{given}: {reason}.") from None
