# Installs what is missing, then calls CMake. `make PRESET=cpu` builds without nvcc, in build/cpu.

PRESET ?= default
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
BUILD := $(if $(filter default,$(PRESET)),build,build/$(PRESET))
COGENS := $(BUILD)/cogens

PACKAGES := g++ cmake ninja-build libhwy-dev libfmt-dev libcli11-dev libtomlplusplus-dev nlohmann-json3-dev \
	libeigen3-dev librandom123-dev libboost-dev libgtest-dev

.PHONY: all configure demo test lint bench docs clean

all: configure
	cmake --build --preset $(PRESET) --parallel $(JOBS) --target cogens_cli

configure:
	@scripts/install-packages $(PACKAGES) || echo "CMake will fetch the libraries that it cannot find."
	@if command -v ninja >/dev/null; then export CMAKE_GENERATOR=Ninja; fi; cmake --preset $(PRESET) $(CMAKE_FLAGS)

demo: all
	@printf '\nThe experiment of Ilin et al. (2013): which model, of uniform, full and diag, fits 800 points?\n\n'
	@$(COGENS) run oldl
	@printf '\nThe word hunt of Yucelgen, Kuyumcu and Sengor: find the letters of BIRD, and learn their places.\n\n'
	@$(COGENS) run artas
	@printf '\nBoth papers beside what we measure, from small ensembles; `cogens reproduce` runs larger ones.\n\n'
	@$(COGENS) reproduce --seconds 10

test: configure
	cmake --build --preset $(PRESET) --parallel $(JOBS)
	ctest --preset $(PRESET) --parallel $(JOBS)

lint: configure
	scripts/lint $(BUILD) $(JOBS)

bench: all
	@scripts/install-packages python3 || true
	python3 bench/run.py --program $(COGENS) $(BENCH_FLAGS)

docs: all
	$(COGENS) show --keys > docs/keys.md

clean:
	rm -rf build
