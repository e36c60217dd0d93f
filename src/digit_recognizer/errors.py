"""The errors that are shown to a user as a message, without a traceback."""


class InputError(Exception):
    """A file, folder or parameter was refused. The message names the cause."""


class TrainingError(Exception):
    """Training started but cannot give a usable model."""
