"""Kaggle's Digit Recognizer on a laptop CPU, and a reader for your own handwriting."""

from digit_recognizer.errors import InputError

__all__ = ["InputError"]
