PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
DEV_READY := .venv/.dev-ready

.PHONY: demo test test-quick lint docs surface bench soak

demo: $(READY)
	$(BIN)/syncd demo

test: $(DEV_READY)
	$(BIN)/pytest -n auto

# All the tests of the packages that are quick, and a file or two of each other.
QUICK := agents cli frozen gates grading operations proposals review toolkit walks \
	chains/test_plan.py core/check core/diff core/engine daemon/test_fuzzed_requests.py \
	docs/test_reference.py effects/models/test_trust.py evals/test_subjects.py \
	exchange/skills/test_linking.py mcp/test_tools.py repo/sync/test_redacting.py \
	report/test_report.py setup/test_setup.py storage/git/test_store.py triggers/test_firing.py \
	improve/test_prune.py improve/test_texts.py web/test_access.py lsp/test_diagnostics.py

test-quick: $(DEV_READY)
	$(BIN)/pytest -n auto $(addprefix tests/,$(QUICK))

lint: $(DEV_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(DEV_READY)
	$(BIN)/python -m tests.docs.reference

surface: $(DEV_READY)
	$(BIN)/python -m tests.frozen.surface

soak: $(DEV_READY)
	$(BIN)/python -m tests.faults.soak $(SOAK)

bench: $(DEV_READY)
	$(BIN)/python -m tests.benchmarks.scale --write
	$(BIN)/python -m tests.benchmarks.million
	$(BIN)/python -m tests.benchmarks.upkeep
	$(BIN)/python -m tests.benchmarks.proof
	$(BIN)/python -m tests.benchmarks.long_path
	$(BIN)/python -m tests.benchmarks.chains
	$(BIN)/python -m tests.benchmarks.serving
	$(BIN)/python -m tests.benchmarks.evals
	$(BIN)/python -m tests.benchmarks.gates
	$(BIN)/python -m tests.benchmarks.improve
	$(BIN)/python -m tests.benchmarks.cover
	$(BIN)/python -m tests.benchmarks.scopes
	$(BIN)/python -m tests.benchmarks.search
	$(BIN)/python -m tests.benchmarks.pages
	$(BIN)/python -m tests.benchmarks.suite_pages
	$(BIN)/python -m tests.benchmarks.lsp
	if [ -n "$$TEST_DATA" ]; then $(BIN)/python -m tests.benchmarks.verdicts --write; fi

$(READY): pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "syncd needs Python 3.11 or later: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

$(DEV_READY): $(READY)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
