import sys
from dataclasses import replace

import pytest

from digit_recognizer import RECIPES, Digits, Job, cli, split
from digit_recognizer.data.competition import mnist_sample
from digit_recognizer.data.frames import as_table


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has an empty input/ and output/ of its own."""
    monkeypatch.setenv("DIGITS_HOME", str(tmp_path))
    return tmp_path


@pytest.fixture(scope="session")
def sample():
    """5,000 real digits, shuffled."""
    return split(mnist_sample(), 0)[0]


@pytest.fixture(scope="session")
def data(tmp_path_factory, sample):
    """A small competition, with its answers, under a name that is awkward for a shell."""
    folder = tmp_path_factory.mktemp("我的 data")
    test = sample[1500:1800]
    files = {"train": sample[:1500], "test": Digits(test.images), "answers": test}
    for name, digits in files.items():
        as_table(digits).to_csv(folder / f"{name}.csv", index=False)
    return folder


@pytest.fixture(scope="session")
def brief():
    return replace(RECIPES["default"], epochs=0, steps=30, batch_size=32, checkpoint_steps=10)


@pytest.fixture(scope="session")
def run(tmp_path_factory, data):
    """A finished run of `quick`. Tests that change it take a copy."""
    output = tmp_path_factory.mktemp("结果 output")
    return Job(input_dir=data, output_dir=output, recipe="quick", name="第一 run").run()


@pytest.fixture
def digits_command(monkeypatch, capsys):
    """Runs `digits ...` in this process, and gives its exit status, stdout and stderr."""

    def command(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["digits", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return stopped.value.code, *capsys.readouterr()

    return command
