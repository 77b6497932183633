PYTHON ?= python3
VENV ?= .venv
JOBS ?= auto
BIN := $(VENV)/bin
SOURCES := setup.py $(shell find csrc subconf -name '*.[ch]' -o -name '*.pyx' -o -name '*.pxd')
# One version, so that a new warning of a new Clang does not fail an unchanged project.
ZIG ?= ziglang==0.17.1

.PHONY: install demo test quick lint docs dist check-wheel check-sources sanitize cross fuzz clean
.PHONY: races oldest-environment test-oldest

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml $(SOURCES)
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[test,docs]"
	touch $@

demo: install
	mkdir -p build
	$(BIN)/subconf generate --vertices 1000 --clustering 0.3 --community-sizes 20,100 --seed 1 -q -o build/small.txt
	$(BIN)/subconf generate --like build/small.txt --scale 10 --seed 1 -o build/demo.txt --plot build/demo.png
	$(BIN)/subconf compare les-miserables --size 4 --seed 1

test: install
	$(BIN)/python -m pytest -q -n $(JOBS)

quick: install
	$(BIN)/python -m pytest -q -n $(JOBS) -m "not slow"

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Any warning, such as that of a broken link, fails the build.
docs: install
	rm -rf build/docs build/doctrees
	$(BIN)/python -m sphinx --quiet --fail-on-warning --conf-dir docs/site \
		--doctree-dir build/doctrees . build/docs
	@echo "Open build/docs/index.html in a browser."

dist: install
	rm -rf dist
	$(BIN)/python -m build --no-isolation > /dev/null

check-wheel: dist
	.ci/check-install $(PYTHON) dist/*.whl

check-sources: dist
	.ci/check-install $(PYTHON) dist/*.tar.gz
	.ci/check-install $(PYTHON) git+file://$(CURDIR)

# `$(call copy,FOLDER)` copies the sources, so that another build leaves the usual one alone.
copy = rm -rf $(1) && mkdir -p $(1) && tar -c --exclude='*.so' --exclude=__pycache__ \
	bench csrc docs subconf tests *.md CITATION.cff LICENSE Makefile pyproject.toml setup.py \
	| tar -x -C $(1)

# The tests that aim at the kernels, on a build with ASan, UBSan and asserts. ASan needs the C++
# runtime loaded early, for the libraries that throw. Python itself leaks at exit.
KERNEL_TESTS ?= tests/motifs tests/look_alikes tests/measures \
	$(addprefix tests/inference/test_,blocks.py decompose.py) \
	tests/models/test_benchmark.py tests/significance/test_conditioned_nulls.py \
	tests/io/test_edge_lists.py tests/structure/test_graphs.py tests/structure/test_array_loops.py \
	$(addprefix tests/ensembles/test_,canonical_fit.py canonical_sampling.py closed_entropy.py \
		graph_probability.py microcanonical.py mixing.py sharded_degrees.py uniformity.py) \
	--deselect tests/ensembles/test_microcanonical.py::test_a_seed_gives_the_same_edges_everywhere
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-wrapv -UNDEBUG -O1 -g
SANITIZED := cd build/sanitized && PYTHONPATH=$(CURDIR)/build/sanitized \
	LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so.6)" \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 $(abspath $(BIN))/python

sanitize: install
	$(call copy,build/sanitized)
	cd build/sanitized && SUBCONF_FLAGS="$(SANITIZERS)" \
		$(abspath $(BIN))/python setup.py -q build_ext --inplace
	$(SANITIZED) -m pytest -q -n $(JOBS) --capture=sys $(KERNEL_TESTS)

# The tests that use several threads, on a build with ThreadSanitizer, which needs fixed addresses.
races: install
	$(call copy,build/races)
	cd build/races && SUBCONF_FLAGS="-fsanitize=thread -O1 -g" \
		$(abspath $(BIN))/python setup.py -q build_ext --inplace
	cd build/races && PYTHONPATH=$$PWD OPENBLAS_NUM_THREADS=1 \
		TSAN_OPTIONS="halt_on_error=1 ignore_noninstrumented_modules=1" setarch -R \
		env LD_PRELOAD="$$($(CC) -print-file-name=libtsan.so)" \
		$(abspath $(BIN))/python -m pytest -q --capture=sys tests -k "threads and not ctrl_c"

cross: install
	$(BIN)/python -m pip install --quiet "$(ZIG)"
	$(BIN)/python .ci/cross_compile.py
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32

# The tests, with the oldest version of each package that pyproject.toml allows.
OLDEST := $(CURDIR)/build/oldest-venv/bin/python

oldest-environment:
	$(call copy,build/oldest)
	test -x $(OLDEST) || $(PYTHON) -m venv build/oldest-venv
	$(OLDEST) .ci/oldest_versions.py > build/oldest/requirements.txt
	$(OLDEST) -m pip install --quiet --requirement build/oldest/requirements.txt

test-oldest: oldest-environment
	$(OLDEST) -m pip install --quiet --no-build-isolation --no-deps --editable build/oldest
	cd build/oldest && $(OLDEST) -m pytest -q -n $(JOBS)

fuzz: install
	$(BIN)/python -m pip install --quiet atheris
	for target in readers loader constructors; do \
		$(BIN)/python tests/fuzz.py $$target -max_total_time=60 || exit 1; done

clean:
	rm -rf $(VENV) build dist docs/api *.egg-info subconf/_core/*.so
