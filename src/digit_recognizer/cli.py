"""The `digits` command. Each command imports what it needs, so that the others start fast."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from digit_recognizer.errors import InputError, TrainingError

app = typer.Typer(
    help="Train a digit recogniser, write a Kaggle submission, and read your own handwriting.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_RECIPES = "quick, default, best, classic, averaged, lenet5, lenet5-linear or avgpool."


@app.command()
def train(
    input_dir: Annotated[
        str | None, Option("--input", metavar="DIR", help="A folder or file. [default: input/]")
    ] = None,
    output_dir: Annotated[
        str | None, Option("--output", metavar="DIR", help="[default: output/]")
    ] = None,
    recipe: Annotated[str | None, Option(metavar="NAME", help=_RECIPES)] = None,
    name: Annotated[str | None, Option(metavar="RUN", help="[default: RECIPE-N]")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the run of that name.")] = False,
    seed: Annotated[int | None, Option(help="[default: 0]")] = None,
    validation_size: Annotated[int | None, Option(help="0 trains on every row.")] = None,
    epochs: Annotated[float | None, Option(help="Overrides the recipe.")] = None,
    batch_size: Annotated[int | None, Option(help="Overrides the recipe.")] = None,
    learning_rate: Annotated[float | None, Option(help="Overrides the recipe.")] = None,
    dropout: Annotated[float | None, Option(help="Overrides the recipe.")] = None,
    members: Annotated[int | None, Option(help="How many networks to train and average.")] = None,
    dask: Annotated[
        str | None, Option(metavar="ADDRESS", help="Train the members on this Dask scheduler.")
    ] = None,
) -> None:
    """Train a recipe, and write OUTPUT/runs/RUN/ and OUTPUT/submission.csv."""
    parameters = dict(locals())
    from digit_recognizer.job import Job

    Job(**parameters).run()


@app.command()
def predict(
    run_dirs: Annotated[list[Path], Argument(metavar="RUN_DIR...", help="Several are averaged.")],
    file: Annotated[Path, Argument(metavar="FILE", help="The images to predict.")],
    to: Annotated[Path, Option(metavar="CSV", help="The submission to write.")],
) -> None:
    """Write a submission from saved runs."""
    from digit_recognizer.data.load import load_test_digits
    from digit_recognizer.runs.run import Run
    from digit_recognizer.submission import predict_unseen, require_replaceable, write_submission

    runs = [Run(folder) for folder in run_dirs]
    require_replaceable(to)
    images = load_test_digits(file).images
    write_submission(to, predict_unseen(runs, images))
    print(f"Wrote {len(images):,} rows to {to}")


@app.command()
def evaluate(
    run_dir: Annotated[Path, Argument(metavar="RUN_DIR")],
    file: Annotated[Path, Argument(metavar="FILE", help="Labelled digits.")],
    watch: Annotated[bool, Option("--watch", help="Score checkpoints as it trains.")] = False,
) -> None:
    """Score a run on the images in FILE that it did not train on."""
    from digit_recognizer.data.load import load_labelled, load_test_digits
    from digit_recognizer.runs import evaluate as scoring
    from digit_recognizer.runs.run import Run

    digits = load_labelled(file, load_test_digits)
    if watch:
        from digit_recognizer.training import watch as watching

        for member, step, score in watching.watch(run_dir, digits):
            print(f"Member {member}, step {step:,}: {score}", flush=True)
    score = scoring.evaluate(Run(run_dir), digits)
    print(f"Accuracy: {score}")
    table = score.per_class().reset_index()
    print(table.to_string(index=False, formatters={"accuracy": "{:.2%}".format}))


@app.command()
def read(
    pictures: Annotated[list[Path], Argument(metavar="PICTURE...", help="Files or folders.")],
    model: Annotated[Path | None, Option(metavar="RUN_DIR", help="Use a run of yours.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON Lines, with boxes.")] = False,
    explain: Annotated[
        Path | None, Option(metavar="DIR", help="Save pictures of what the network saw.")
    ] = None,
) -> None:
    """Read handwritten digits and numbers. Prints the path, the digits and the confidence."""
    from digit_recognizer.handwriting.read import read_each

    failed = False
    for reading in read_each(pictures, model):
        if isinstance(reading, InputError):
            _complain(reading)
            failed = True
            continue
        print(json.dumps(reading.to_json()) if as_json else reading, flush=True)
        if explain:
            from digit_recognizer.plots.handwriting import save_explanation

            print(f"Saved {save_explanation(reading, explain)}", file=sys.stderr)
    raise typer.Exit(int(failed))


class Dataset(StrEnum):
    kaggle = "kaggle"
    mnist = "mnist"


@app.command()
def download(
    dataset: Dataset,
    to: Annotated[
        Path | None, Option(metavar="DIR", help="[default: input/, or input/mnist/]")
    ] = None,
) -> None:
    """Download Kaggle's competition files, or MNIST."""
    from digit_recognizer.places import home, shown

    if dataset == Dataset.kaggle:
        from digit_recognizer.remote.kaggle import download_kaggle

        print(f"Saved {shown(download_kaggle(to or home() / 'input'))}")
    else:
        from digit_recognizer.remote.mnist import download_mnist

        download_mnist(folder := to or home() / "input" / "mnist")
        print(f"MNIST is in {shown(folder)}")


@app.command()
def submit(
    file: Annotated[
        Path | None, Argument(metavar="[CSV]", help="[default: output/submission.csv]")
    ] = None,
    check: Annotated[bool, Option("--check", help="Only check. Needs no account.")] = False,
) -> None:
    """Check a submission, upload it to Kaggle, and print its score."""
    from digit_recognizer.places import default_output, shown
    from digit_recognizer.submission import check_submission

    file = file or default_output() / "submission.csv"
    content, message = check_submission(file)
    print(f"{shown(file)} is a valid submission. Its message: {message}")
    if not check:
        from digit_recognizer.remote.kaggle import upload, wait_for_score

        reference = upload(content, message)
        print(f"Submitted. Kaggle's reference is {reference}.", flush=True)
        print(f"Score: {wait_for_score(reference) or 'not ready yet; see the website'}")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # A file's name need not fit the terminal's encoding.
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except (InputError, TrainingError) as error:
        _complain(error)
        sys.exit(1)


def _complain(error: Exception) -> None:
    print(f"Error: {error}", file=sys.stderr)
