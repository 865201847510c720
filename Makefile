# make bake   set up, build, and bake every topic into out/
# make test   set up, build, and run every test and linter
# make wheel  build self-contained wheels for Linux and Windows into dist/
# make docs   build the manual as a site, in build/site
# make notebook  open the notebooks in JupyterLab
# make bench  run the benchmarks
# make engines  check the examples and headers in real engines and compilers
# make fits   refresh the committed results in fits/
# make format reformat the code, and refresh the extension's type stubs

BIN := .venv/bin
export CCACHE_BASEDIR := $(CURDIR)
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell nproc)
CPP = $(shell find cpp tests -name '*.cpp' -o -name '*.h')

.PHONY: bake test bench fits format build build-tests check-cpp check-python check-notebooks lint tidy
.PHONY: engines wheel docs notebook

bake: build
	$(BIN)/shadefit bake -o out

test: build-tests
	$(MAKE) -j2 --keep-going --output-sync=target tidy check-python check-cpp check-notebooks lint

bench: build-tests
	scripts/setup.sh packages libllvm19  # Mitsuba miscompiles with older ones
	scripts/setup.sh group bench
	$(BIN)/python tests/benchmarks/run.py $(ONLY)

wheel:
	scripts/setup.sh packages ccache ninja-build
	scripts/wheels.sh linux
	scripts/wheels.sh windows

docs: build
	scripts/setup.sh group docs
	$(BIN)/python scripts/build_docs.py

notebook: build
	scripts/setup.sh packages libvulkan1 mesa-vulkan-drivers
	scripts/setup.sh group notebook
	$(BIN)/jupyter lab notebooks

engines:
	scripts/check_portability.sh engines

fits: build
	$(BIN)/python scripts/refresh_fits.py $(ONLY)

format: build .venv/ready-to-test
	$(BIN)/python scripts/refresh_stubs.py
	$(BIN)/ruff check --quiet --fix-only .
	$(BIN)/ruff format --quiet .
	@clang-format-22 -i $(CPP)

build: build/bake.configured
	cmake --build --preset bake
	@cmake --install build --component python --prefix python >/dev/null

build-tests: build build/test.configured
	cmake --build --preset test

build/%.configured: CMakePresets.json | .venv/ready-to-%
	cmake --preset $* --log-level=NOTICE
	@touch $@

.venv/ready-to-bake: pyproject.toml scripts/setup.sh
	scripts/setup.sh bake
	@touch $@

.venv/ready-to-test: .venv/ready-to-bake
	scripts/setup.sh test
	@touch $@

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
	$(BIN)/lint-imports --no-cache
	@clang-format-22 --dry-run --Werror $(CPP)

tidy:
	$(BIN)/python scripts/tidy.py $(ONLY)
