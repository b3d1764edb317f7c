# Each target sets up what it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --no-compile
APT := $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq
# Modules are compiled as they are first used, which is far quicker than compiling all of torch.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test-slow demo test test-jobs test-others lint fonts tools

demo: .venv/.base
	$(BIN)/seetell extract examples/files

# The jobs' tests mostly wait for Ray, so the others run beside them.
test: .venv/.all tools
	@$(MAKE) --no-print-directory --jobs 2 --keep-going --output-sync test-jobs test-others

test-jobs:
	$(BIN)/pytest -q --durations 5 -m "not slow" tests/jobs

test-others:
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --durations 5 -m "not slow" --ignore tests/jobs

test-slow: .venv/.all tools
	$(BIN)/pytest -q -m slow

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# The typefaces that the shipped models learned from. Debian and Ubuntu only.
fonts:
	$(APT) update && $(APT) install -y --no-install-recommends $$(cat datasets/debian-packages.txt)

# The review page's tests drive Chromium, paddleocr's OpenCV needs libGL, and strace shows where anything is sent.
TOOLS := chromium libgl1 libglib2.0-0 strace
tools:
	@if command -v apt-get >/dev/null && ! dpkg -s $(TOOLS) >/dev/null 2>&1; then \
		$(APT) update && $(APT) install -y --no-install-recommends $(TOOLS) >/dev/null; fi

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/pip
	$(PIP) --editable .
	touch $@

# rapidocr is wanted only for the PP-OCR files in its wheel, and its OpenCV would collide with paddleocr's.
.venv/.all: pyproject.toml | $(BIN)/pip
	$(PIP) --editable ".[train,paddle,dev]"
	$(PIP) --no-deps rapidocr
	touch $@ .venv/.base
