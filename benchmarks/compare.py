"""Our recipes and the public peers, in turn, on one data folder.

    python benchmarks/compare.py DATA_DIR

DATA_DIR has Kaggle's files or zip, and the answers in solution.csv. Each entry is a process of its
own, from CSV to submission. Entries take turns within a seed, so a drift in speed hits them alike.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
import typer
from measure import DIGITS, measure
from peers import PEERS

from digit_recognizer import load_digits
from digit_recognizer.data.competition import find_competition
from digit_recognizer.data.frames import as_table
from digit_recognizer.plots.results import error_against_time

RIVALS = {"quick": "train_mnist_fast", "default": "keras.io", "best": "deotte"}
SLOW_SEEDS = {"best": 3, "deotte": 1}
# Holds TensorFlow and PyTorch to the instructions of a laptop without AVX-512 or bfloat16.
LAPTOP = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}


def run_entry(name, seed, data, answers):
    with tempfile.TemporaryDirectory() as folder:
        output = results = Path(folder)
        if name in PEERS:
            command = [sys.executable, Path(__file__).with_name("peers.py"), name, data, output]
        else:
            command = [*DIGITS, "train", "--recipe", name, "--input", data, "--output", output]
            results = output / "runs" / f"{name}-1"
        seconds, memory = measure(*command, "--seed", seed)
        row = {"name": name, "seed": seed}
        row["train_seconds"] = json.loads((results / "metrics.json").read_text())["train_seconds"]
        if (results / "submission.csv").exists():
            misses = int((pd.read_csv(results / "submission.csv")["Label"] != answers).sum())
            row |= {"misses": misses, "error": misses / len(answers)}
            row |= {"process_seconds": seconds, "peak_mb": memory}
    print(row, file=sys.stderr, flush=True)
    return row


def report(results):
    groups = results.groupby("name", sort=False)
    mean, spread = groups.mean(), groups.std()

    def shown(name, column, places):
        if pd.isna(value := mean.loc[name, column]):
            return "-"
        deviation = spread.loc[name, column]
        return f"{value:,.{places}f}" + ("" if pd.isna(deviation) else f" ± {deviation:.{places}f}")

    print("| Entry | Seeds | Accuracy | Misses | Training, s | Whole process, s | Peak MB |")
    print("|---" * 7 + "|")
    for name, row in mean.iterrows():
        accuracy = "-" if pd.isna(row["error"]) else f"{1 - row['error']:.3%}"
        columns = ("misses", 0), ("train_seconds", 1), ("process_seconds", 1), ("peak_mb", 0)
        cells = [name, str(groups.size()[name]), accuracy, *(shown(name, *c) for c in columns)]
        print(f"| {' | '.join(cells)} |")
    for ours, peer in RIVALS.items():
        if {ours, peer} <= set(mean.index):
            ratios = (mean.loc[peer] / mean.loc[ours])[
                ["train_seconds", "process_seconds"]
            ].dropna()
            print(f"{ours} against {peer}:", *(f"{key} {x:.2f}x" for key, x in ratios.items()))


def plot(results, file):
    groups = results.dropna(subset="error").groupby("name", sort=False)
    table = groups.agg(error=("error", "mean"), seconds=("train_seconds", "mean"))
    spread = groups["error"].std().fillna(0)
    table["low"], table["high"] = table["error"] - spread, table["error"] + spread
    error_against_time(table, "standard deviation", tuple(PEERS)).savefig(file, dpi=110)


def main(
    data_dir: Path,
    entries: str = ",".join(name for pair in RIVALS.items() for name in pair),
    seeds: int = 5,
    float32: bool = False,
    save_plot: Path | None = None,
):
    os.environ.update(LAPTOP if float32 else {})
    answers = pd.read_csv(data_dir / "solution.csv")["Label"]
    competition = find_competition(data_dir)
    with tempfile.TemporaryDirectory() as folder:  # The peers read plain CSV files only.
        for name, file in (("train", competition.train_file), ("test", competition.test_file)):
            as_table(load_digits(file)).to_csv(f"{folder}/{name}.csv", index=False)
        results = pd.DataFrame(
            run_entry(name, seed, folder, answers)
            for seed in range(seeds)
            for name in entries.split(",")
            if seed < SLOW_SEEDS.get(name, seeds)
        )
    report(results)
    if save_plot:
        plot(results, save_plot)


if __name__ == "__main__":
    typer.run(main)
