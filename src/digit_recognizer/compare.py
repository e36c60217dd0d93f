"""Runs side by side, on the same images, with how much of each difference could be luck."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from digit_recognizer.console import say
from digit_recognizer.data.digits import Digits, Probabilities
from digit_recognizer.errors import InputError
from digit_recognizer.places import shown
from digit_recognizer.runs.run import Run
from digit_recognizer.runs.seen import image_hashes
from digit_recognizer.scores import Score


class Comparison:
    """Scores each run on those of `digits` that it did not train on.

    Without `digits`, the runs' own validation rows are pooled.
    """

    def __init__(self, runs: Sequence[Run], digits: Digits | None = None) -> None:
        if not runs:
            raise InputError("There is nothing to compare: give a recipe or a saved run.")
        self.digits = digits or _pooled([run.validation for run in runs])
        distinct = len({run.name for run in runs}) == len(runs)
        self.runs: dict[str, Run] = {}
        self._unseen: dict[str, np.ndarray] = {}
        for run in runs:
            name = run.name if distinct else shown(run.folder)
            if (unseen := ~run.has_seen(self.digits.images)).any():
                self.runs[name], self._unseen[name] = run, unseen
            else:
                say(f"{name} is left out: it trained on every image that it could be scored on.")
        if not self.runs:
            raise InputError(
                "No run has validation rows. Give labelled digits that are new to them."
            )
        self._answers = {name: run.predict(self.digits.images) for name, run in self.runs.items()}

    def predictions(self, name: str) -> tuple[Digits, Probabilities]:
        return self.digits[self._unseen[name]], self._answers[name][self._unseen[name]]

    def score(self, name: str) -> Score:
        digits, probabilities = self.predictions(name)
        return Score(digits.answers, probabilities.argmax(1))

    def table(self) -> pd.DataFrame:
        """`low` and `high` are Wilson's 95% confidence interval for the error."""
        rows = {}
        for name, run in self.runs.items():
            score = self.score(name)
            low, high = binomtest(score.misses, len(score.labels)).proportion_ci(method="wilson")
            seconds = run.metrics["train_seconds"]
            rows[name] = seconds, len(score.labels), score.misses, 1 - score.accuracy, low, high
        columns = ["seconds", "images", "misses", "error", "low", "high"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)

    def summary(self) -> pd.DataFrame:
        """The table, in words."""
        table = self.table()
        return pd.DataFrame(
            {
                "training": table["seconds"].map("{:.1f} s".format),
                "accuracy": [str(self.score(name)) for name in self.runs],
                "95% interval": [
                    f"{1 - r.high:.2%} to {1 - r.low:.2%}" for _, r in table.iterrows()
                ],
            }
        )

    def per_class(self) -> pd.DataFrame:
        """A row for each run, and a column for each digit."""
        return pd.DataFrame({n: self.score(n).per_class()["accuracy"] for n in self.runs}).T

    def consensus(self) -> tuple[Digits, Probabilities]:
        """For each image, the mean opinion of the runs that did not train on it."""
        votes = np.array(list(self._unseen.values()))[..., None]
        judged = np.flatnonzero(votes.any(axis=0))
        total = (np.array(list(self._answers.values())) * votes).sum(axis=0)
        return self.digits[judged], total[judged] / votes.sum(axis=0)[judged]

    def paired_test(self, first: str, second: str) -> "PairedTest":
        shared = self._unseen[first] & self._unseen[second]
        one, other = (
            (self._answers[name].argmax(1) == self.digits.answers)[shared]
            for name in (first, second)
        )
        wins = int((one & ~other).sum()), int((other & ~one).sum())
        return PairedTest(first, second, int(shared.sum()), *wins)


def _pooled(parts: list[Digits]) -> Digits:
    images = np.concatenate([part.images for part in parts])
    labels = np.concatenate([part.answers for part in parts])
    return Digits(images, labels)[np.sort(np.unique(image_hashes(images), return_index=True)[1])]


@dataclass(frozen=True)
class PairedTest:
    """McNemar's exact test: if two runs are equally good, each wins half of their disagreements."""

    first: str
    second: str
    images: int
    first_wins: int
    second_wins: int

    @property
    def p_value(self) -> float:
        disagreements = self.first_wins + self.second_wins
        return float(binomtest(self.first_wins, disagreements).pvalue) if disagreements else 1.0

    def __str__(self) -> str:
        verdict = "more than noise" if self.p_value < 0.05 else "could be noise"
        return (
            f"{self.first} against {self.second}, on {self.images:,} images: right alone on "
            f"{self.first_wins} and {self.second_wins}, p = {self.p_value:.2g}, {verdict}"
        )
