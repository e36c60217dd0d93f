"""The main job, from data to a submission. Notebook 01 and `digits train` both run it."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from digit_recognizer.atomic import replacing
from digit_recognizer.console import say
from digit_recognizer.data import competition
from digit_recognizer.data.digits import Digits
from digit_recognizer.data.load import load_labelled
from digit_recognizer.data.split import split
from digit_recognizer.errors import InputError
from digit_recognizer.parameters import Parameters
from digit_recognizer.places import default_output, resolve, shown
from digit_recognizer.recipes.catalogue import find_recipe
from digit_recognizer.recipes.recipe import Recipe
from digit_recognizer.runs import record
from digit_recognizer.runs.evaluate import evaluate
from digit_recognizer.runs.run import Run
from digit_recognizer.runs.seen import image_hashes, refuse_leak
from digit_recognizer.scores import Score
from digit_recognizer.submission import predict_unseen, require_replaceable, write_submission


class Job:
    """Checks the parameters and finds the data at once. Its steps follow in the order below."""

    def __init__(self, **parameters: Any) -> None:
        self.given = given = Parameters(**parameters)
        self.output = resolve(given.output_dir) if given.output_dir else default_output()
        earlier = self._run_to_resume()

        self.input = resolve(given.input_dir) if given.input_dir else None
        if earlier and not self.input and not earlier.data.get("practice", True):
            self.input = Path(earlier.data["input"])
        elif not (earlier or self.input):
            self.input = competition.default_input()

        self.recipe = self._overridden(given.recipe or (earlier.recipe if earlier else "default"))
        self.seed = given.seed if given.seed is not None else earlier.seed if earlier else 0
        self.validation_size = given.validation_size
        if earlier and given.validation_size is None:
            self.validation_size = earlier.data["validation_rows"]

        if self.input:
            self.competition = competition.find_competition(self.input)
        else:
            say(competition.PRACTICE_NOTICE)
            self.output /= "practice"
        if given.name and not given.resume:
            record.require_unused(self.output / "runs" / given.name)
        for folder in (self.output, self.output / "runs"):
            record.require_writable(folder)
        require_replaceable(self.output / "submission.csv")
        if not self.input:
            self.competition = competition.write_practice_competition(self.output / "data")

    def with_recipe(self, recipe: str | Recipe) -> "Job":
        """The same job on the same data, with another recipe."""
        other = copy(self)
        other.recipe = self._overridden(recipe)
        return other

    def load(self) -> Digits:
        return load_labelled(self.competition.train_file)

    def split(self, digits: Digits) -> tuple[Digits, Digits]:
        size = self.validation_size
        if size is None:
            size = min(self.recipe.validation_size, len(digits) // 5)
            if size < self.recipe.validation_size:
                say(
                    f"With only {len(digits):,} rows, {size:,} are kept for validation "
                    f"instead of {self.recipe.validation_size:,}."
                )
        return split(digits, size, self.recipe.split)

    def train(self, training: Digits, validation: Digits, test: Digits | None = None) -> Run:
        """`test` is only checked for a leak, so that no training is wasted on one."""
        if test and test.labels is None:
            refuse_leak(np.isin(image_hashes(test.images), image_hashes(training.images)))
        from digit_recognizer.training.train import train

        runs, name = self.output / "runs", self.given.name
        stem = re.sub(r"[^\w-]", "_", self.recipe.name)[:50]
        folder = runs / name if name else record.new_folder(runs, stem)
        say(f"Training {self.recipe.name} on {len(training):,} rows, into {shown(folder)}")
        notes = {"input": self.input and str(self.input.absolute()), "practice": not self.input}
        options: dict[str, Any] = {"resume": self.given.resume, "dask": self.given.dask}
        try:
            run = train(
                self.recipe, training, validation, folder, seed=self.seed, notes=notes, **options
            )
        except KeyboardInterrupt:
            say(f"\nStopped. To go on, resume the run by its name: {folder.name}")
            raise
        say(f"Trained in {run.metrics['train_seconds']:.1f} s.")
        if validation:
            score = Score(validation.answers, run.validation_probabilities.argmax(1))
            say(f"Validation accuracy: {score}")
        return run

    def hand_in(self, run: Run, test: Digits | None) -> Score | None:
        """Write the submission. Where the test answers are known, score against them."""
        score = None
        if test is None:
            say("There is no test file, so there is no submission.")
            return None
        if test.labels is None:
            probabilities = predict_unseen([run], test.images)
        else:
            probabilities = run.predict(test.images)
        with replacing(run.folder / "test_probabilities.npy") as scratch:
            np.save(scratch, probabilities)

        if test.labels is not None:
            score = evaluate(run, test)
            say(f"Test accuracy: {score}. The test file has labels, so no submission is written.")
        else:
            for folder in (run.folder, self.output):
                write_submission(folder / "submission.csv", probabilities)
            say(f"Wrote {len(test):,} rows to {shown(self.output / 'submission.csv')}")
        if (answers := self.competition.practice_answers) is not None:
            score = Score(answers, probabilities.argmax(1))
            say(f"Practice score: {score}\n{competition.PRACTICE_NOTICE}")
        if score:
            scored = {"test_accuracy": score.accuracy, "test_misses": score.misses}
            record.write_json(run.folder / "metrics.json", run.metrics | scored)
        return score

    def run(self) -> Run:
        """All of the steps."""

        def load() -> tuple[Digits, Digits, Digits | None]:
            return *self.split(self.load()), self.competition.load_test()

        with ThreadPoolExecutor(1) as pool:  # The files are read while TensorFlow starts.
            loading = pool.submit(load)
            import_module("digit_recognizer.training.train")
        training, validation, test = loading.result()
        run = self.train(training, validation, test)
        self.hand_in(run, test)
        return run

    def _overridden(self, recipe: str | Recipe) -> Recipe:
        return (find_recipe(recipe) if isinstance(recipe, str) else recipe).override(
            epochs=self.given.epochs,
            batch_size=self.given.batch_size,
            learning_rate=self.given.learning_rate,
            dropout=self.given.dropout,
            members=self.given.members,
        )

    def _run_to_resume(self) -> Run | None:
        if not self.given.resume:
            return None
        if not self.given.name:
            raise InputError("To resume a run, give its name.")
        folders = [self.output / place / self.given.name for place in ("runs", "practice/runs")]
        if found := [folder for folder in folders if (folder / "run.json").exists()]:
            if found[0] != folders[0] and self.given.input_dir:
                raise InputError(f"Cannot resume {found[0]}: it began on other data, for practice.")
            return Run(found[0])
        if not self.given.recipe:
            raise InputError(f"There is no run to resume at {folders[0]}.")
        # The command was stopped before it had made its folder, and is now repeated.
        say(f"There is nothing to resume at {shown(folders[0])}, so it starts from the beginning.")
        return None
