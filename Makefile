PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed

.PHONY: submission test test-browser lint lab notebooks

# For example: make submission ARGS="-p recipe best"
submission: $(READY)
	@mkdir -p output
	@$(BIN)/papermill notebooks/01_train_and_submit.ipynb output/01_train_and_submit.ipynb \
		--no-progress-bar --log-level ERROR $(ARGS)

test: $(READY)
	$(BIN)/pytest --nbval $(ARGS)

# Needs Chromium or Chrome on the PATH.
test-browser: $(READY)
	$(BIN)/pytest tests/browser $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: $(READY)
	$(BIN)/jupyter lab notebooks

# Stores the practice data's outputs in the notebooks, which is what `make test` compares with.
NOTEBOOKS ?= notebooks/0[1-5]_*.ipynb
notebooks: $(READY)
	home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && DIGITS_HOME=$$home \
		$(BIN)/jupyter nbconvert --to notebook --execute --inplace \
		--ExecutePreprocessor.record_timing=False \
		--ExecutePreprocessor.store_widget_state=False $(NOTEBOOKS)

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'This needs Python 3.11 or newer: make PYTHON=python3.11')"
	@echo "Setting up .venv. This takes a few minutes, once."
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	@touch $@
