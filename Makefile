# make bake   set up, build, and bake every topic into out/
# make test   set up, build, and run every test and linter
# make bench  run the benchmarks
# make fits   refresh the committed results in fits/
# make format reformat the code, and refresh the extension's type stubs

BIN := .venv/bin
export CCACHE_BASEDIR := $(CURDIR)
CPP = $(shell find cpp tests -name '*.cpp' -o -name '*.h')

.PHONY: bake test bench fits format build check-cpp check-python check-notebooks lint tidy

bake: build
	$(BIN)/shadefit bake -o out

test: build
	$(MAKE) -j2 --keep-going --output-sync=target tidy check-python check-cpp check-notebooks lint

bench: build
	scripts/setup.sh libllvm19  # Mitsuba miscompiles with older ones
	$(BIN)/pip install --quiet --group bench
	$(BIN)/python tests/benchmarks/run.py $(ONLY)

fits: build
	$(BIN)/python scripts/refresh_fits.py $(ONLY)

format: build
	$(BIN)/python scripts/refresh_stubs.py
	$(BIN)/ruff check --quiet --fix-only .
	$(BIN)/ruff format --quiet .
	@clang-format-19 -i $(CPP)

build: build/build.ninja
	cmake --build build --parallel $(shell nproc)
	@cmake --install build --component python --prefix python >/dev/null

build/build.ninja: | .venv/ready
	cmake -S . -B build -G Ninja -DSHADEFIT_PYTHON=ON -DSHADEFIT_TESTS=ON \
	  -DPython_EXECUTABLE=$(CURDIR)/$(BIN)/python -Dpybind11_DIR=$$($(BIN)/pybind11-config --cmakedir) \
	  -DCMAKE_CXX_COMPILER_LAUNCHER=ccache

.venv/ready: pyproject.toml scripts/setup.sh
	scripts/setup.sh
	touch $@

check-cpp:
	build/shadefit_tests --gtest_brief=1

check-python:
	$(BIN)/pytest -q

check-notebooks:
	$(BIN)/pytest -q tests/notebooks

lint:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --quiet .
	$(BIN)/mypy
	@clang-format-19 --dry-run --Werror $(CPP)

tidy:
	$(BIN)/python scripts/tidy.py $(ONLY)
