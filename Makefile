# Every target but lock and lowest builds .venv from the pins in requirements.txt first.
PYTHON ?= python3
CONDA ?= micromamba
UV ?= uv
EXTRAS ?= teach
BIN := .venv/bin
READY := .venv/ready
INSTALL := $(BIN)/python -m pip install

.PHONY: study paper test lab ml teach lint figures data lock lowest servers

study: $(READY)  ## Run the study into results/. FROM=DIR takes the release from a local copy.
	$(if $(FROM),$(BIN)/mbtilib fetch --from "$(FROM)")
	$(BIN)/mbtilib run $(if $(VENUE),-p venue "$(VENUE)") $(ARGS)

paper: $(READY)  ## Set every figure and table of the last run in results/paper.pdf. VENUE=ieee or ARGS=... runs the study first.
	@command -v pdflatex >/dev/null || { echo "make paper needs TeX: pdflatex, with booktabs and geometry."; exit 1; }
	$(if $(VENUE)$(ARGS),,test -f results/paper.tex ||) $(MAKE) study
	cd results && pdflatex -interaction=batchmode -halt-on-error paper.tex
	! grep -E "^Overfull|Float too large" results/paper.log
	@sed -n 's/^% Venue of //p' results/paper.tex

# One thread for each worker, and an allocator that keeps its memory, as in a run's kernels.
test: export OMP_NUM_THREADS = 1
test: export MALLOC_MMAP_THRESHOLD_ = 33554432
test: export MALLOC_TRIM_THRESHOLD_ = 268435456
test: $(READY)  ## SLOW=1 adds the tests that run notebooks, models or large simulations, as CI does.
	$(BIN)/pytest -n 2 --dist worksteal $(if $(SLOW),,-m "not slow") $(ARGS)

lab: $(READY)
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab notebooks $(ARGS)

ml: $(READY)  ## Add torch and transformers, for --anonymize and the embedding baselines.
	$(BIN)/python -m pip install --quiet -c requirements.txt -r requirements-ml.txt

teach: $(READY)  ## Add nbgrader, to grade the lessons.
	$(INSTALL) --quiet -c requirements.txt -r requirements-teach.txt

# Each server has a folder of its own: side by side, Ollama loads llama.cpp's libraries and crashes.
servers: ml  ## Run every method on llama.cpp and Ollama. They come from the PATH, or else from conda-forge.
	command -v llama-server || test -d .servers/llama || $(CONDA) create -yq -c conda-forge -p .servers/llama 'llama.cpp=*=cpu*'
	command -v ollama || test -d .servers/ollama || $(CONDA) create -yq -c conda-forge -p .servers/ollama 'ollama=*=cpu*'
	$(BIN)/python -m pip install --quiet -c requirements.txt gguf==0.19.0
	$(BIN)/mbtilib fetch $(if $(FROM),--from "$(FROM)")
	PATH="$$PATH:$(CURDIR)/.servers/llama/bin:$(CURDIR)/.servers/ollama/bin" $(BIN)/python -u benchmarks/servers.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

figures: $(READY)  ## Refresh the committed figures, ledger and executed notebooks from a full run.
	$(BIN)/mbtilib fetch --panels $(if $(FROM),--from "$(FROM)")
	$(BIN)/mbtilib run
	rm -rf notebooks/executed && mkdir -p notebooks/executed figures
	find figures -maxdepth 1 -type f -delete
	cp results/figures/* figures/
	$(BIN)/mbtilib run your-ratings your-corpus --out results/examples
	for book in results/notebooks/0*.ipynb results/examples/notebooks/*.ipynb; do \
		sed 's|](lessons/|](../lessons/|g' $$book > notebooks/executed/$${book##*/}; done
	cp results/claims.csv results/observations.csv docs/
	$(BIN)/python -m mbtilib.runner.gallery results/gallery.csv docs/gallery.md
ifdef RAW  # Kaggle's raw users, for the analogue of Figure 5 and the leaderboard with extras. Needs `make ml`.
	$(BIN)/mbtilib run your-corpus -p corpus "$(RAW)" --out results/kaggle
	mkdir -p figures/kaggle && cp results/kaggle/figures/cleaning.* figures/kaggle/
	$(BIN)/mbtilib run protocol -p embeddings true -p weak "$(RAW)" --out results/kaggle
	cp results/kaggle/figures/leaderboard.* figures/kaggle/
endif

data: $(READY)  ## Rebuild data/counts and data/splits from the release and data/example from the simulator.
	$(BIN)/python -m mbtilib.runner.rebuild data

lock:  ## Pin the dependencies again. Needs uv.
	$(UV) pip compile pyproject.toml --extra dev --universal --python-version 3.11 --fork-strategy fewest \
		--no-header --no-annotate --quiet -o requirements.txt

# Only our own dependencies go down to their bounds. What they need in turn, and the test tools, are the newest that fit.
lowest:  ## Run the tests in .venv-lowest, on the lowest versions that pyproject.toml allows. Needs uv.
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv-lowest
	$(UV) pip compile pyproject.toml $(EXTRAS:%=--extra %) --python .venv-lowest --resolution lowest-direct --upgrade \
		--quiet -o .venv-lowest/requirements.txt
	$(UV) pip install --quiet --python .venv-lowest -r .venv-lowest/requirements.txt -e '.[dev]'
	.venv-lowest/bin/pytest $(if $(SLOW),,-m "not slow") $(ARGS)

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --quiet -r requirements.txt
	$(INSTALL) --quiet --no-deps -e .
	touch $@
