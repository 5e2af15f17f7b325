# PRESET is release, asan or tsan. ENV is the folder of the conda environment.
PRESET ?= release
ENV := $(CURDIR)/.env
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
BUILD := $(if $(filter release,$(PRESET)),build,build-$(PRESET))

# The wheel is for this Python, which needs its headers.
PYTHON := $(shell command -v python3)
PREFIX := /usr/local

export PATH := $(ENV)/bin:$(PATH)
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := 1
export CCACHE_SLOPPINESS := pch_defines,time_macros,include_file_mtime,include_file_ctime

# A sanitizer's report has an exit status of its own, which no test expects. Arrow's allocator would hide its memory.
ifneq ($(PRESET),release)
export ASAN_OPTIONS := exitcode=66:suppressions=$(CURDIR)/tests/asan.supp
export UBSAN_OPTIONS := exitcode=66:print_stacktrace=1
export ARROW_DEFAULT_MEMORY_POOL := system
endif

ifeq ($(PRESET),tsan)
# At each fork, Arrow's jemalloc unlocks mutexes that the sanitizer never saw it lock.
export TSAN_OPTIONS := exitcode=66:halt_on_error=1:report_mutex_bugs=0:suppressions=$(CURDIR)/tests/tsan.supp
TESTS ?= ^(Seeds/|Formats/|OnACluster|Growth.AHub|Program|Team|Window|SmallWindows|StoreFailure|WriteTable|cases/(living|sql|rules)/|console/api|database/postgresql|redis/cluster)
endif

.PHONY: build build-tests install package demo test bench format lint tidy tidy-units clean
# A built-in rule would take a unit for a program, and link it from its object.
.SUFFIXES:

build: $(BUILD)/build.ninja
	@cmake --build $(BUILD) -j $(JOBS) --target edgemill_cli edgemill_sqlite

build-tests: $(BUILD)/build.ninja
	@cmake --build $(BUILD) -j $(JOBS)

install: build
	@cmake --install $(BUILD) --prefix "$(abspath $(PREFIX))" >/dev/null
	@echo "Installed $(abspath $(PREFIX))/bin/edgemill"

package: build
	@rm -rf dist
	@cpack --config $(BUILD)/CPackConfig.cmake -B dist >/dev/null && rm -r dist/_CPack_Packages
	@python -m pip --python "$(PYTHON)" wheel --quiet --no-deps --wheel-dir dist .
	@ls dist/*

demo: build
	@scripts/demo $(BUILD)

test: build-tests .env-servers/servers.yml $(patsubst %,.env-servers/%/servers.yml,redis6 valkey mpich)
	@$(MAKE) --no-print-directory package PRESET=release PYTHON="$(PYTHON)"
	@PYTHON="$(PYTHON)" ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure $(if $(TESTS),-R '$(TESTS)')

# BENCH is a script in bench/, and ARGS are its arguments.
BENCH ?= load
bench: $(BUILD)/build.ninja bench/work/python/requirements.txt .env-servers/servers.yml
	@cmake --build $(BUILD) -j $(JOBS) --target edgemill_cli user_pagerank redis_discard
	@$(if $(filter frames spark,$(BENCH)),bench/work/python/bin/pip install --quiet --force-reinstall .)
	@bench/work/python/bin/python bench/$(BENCH).py $(ARGS)

bench/work/python/requirements.txt: bench/requirements.txt | $(ENV)/environment.yml
	@python -m venv $(@D) && $(@D)/bin/pip install --quiet -r $<
	@cp $< $@

sources = $(sort $(shell find $(wildcard include src tests examples bench scripts python) -path bench/work -prune \
                             -o -name '$(1)' -print))
CXX_FILES = $(call sources,*.cc) $(call sources,*.h)
PYTHON_FILES = $(call sources,*.py) $(call sources,*.pyi)

console/node_modules/.package-lock.json: console/package-lock.json | $(ENV)/environment.yml
	@npm --prefix console ci --silent

format: $(ENV)/environment.yml console/node_modules/.package-lock.json
	@npm --prefix console run --silent format
	@clang-format -i $(CXX_FILES)
	@$(if $(PYTHON_FILES),ruff format --quiet $(PYTHON_FILES))

lint: $(ENV)/environment.yml console/node_modules/.package-lock.json
	@npm --prefix console run --silent lint
	@clang-format --dry-run --Werror $(CXX_FILES)
	@$(if $(PYTHON_FILES),ruff format --quiet --diff $(PYTHON_FILES) && ruff check --quiet $(PYTHON_FILES))
	@$(if $(PYTHON_FILES),mypy $(filter-out tests/%,$(PYTHON_FILES)))
	@python scripts/check_layers.py
	@$(MAKE) --no-print-directory -o $(ENV)/environment.yml tidy

# clang cannot read GCC's precompiled header. Going without it also finds the includes that a unit lacks.
tidy: $(BUILD)/build.ninja
	@cmake --build $(BUILD) --target build.ninja >/dev/null
	@mkdir -p $(BUILD)/tidy
	@sed 's/ -include [^ ]*cmake_pch.hxx//' $(BUILD)/compile_commands.json >$(BUILD)/tidy/compile_commands.json
	@$(MAKE) --no-print-directory --keep-going -j $(JOBS) tidy-units

# It checks a unit of compilation again only when one of its files has changed. `make tidy TIDY=store` checks those
# whose names have that word.
TIDY_UNITS := $(shell sed -n '/cmake_pch/d; /$(or $(TIDY),^)/s|^ *"file": "$(CURDIR)/\(.*\)",*$$|\1|p' \
                          $(BUILD)/compile_commands.json 2>/dev/null)
TIDY_STAMPS := $(patsubst %,$(BUILD)/tidy/%.ok,$(sort $(TIDY_UNITS)))

tidy-units: $(or $(TIDY_STAMPS),no-unit-matches)

$(BUILD)/tidy/%.ok: % .clang-tidy
	@echo "clang-tidy $<"
	@mkdir -p $(@D)
	@clang-tidy --quiet -p $(BUILD)/tidy $< $(addprefix --extra-arg=,$(TIDY_FLAGS))
	@touch $@

# clang reads GCC's standard library, and leaves compiler warnings to GCC.
TIDY_FLAGS = --gcc-toolchain=$(ENV) --sysroot=$(shell $(ENV)/bin/g++ -print-sysroot) -isystem$(ENV)/include \
             --target=$(shell $(ENV)/bin/g++ -dumpmachine) -w -Wp,-dependency-file,$(abspath $@.d),-MT,$@,-MP

-include $(TIDY_STAMPS:=.d)

clean:
	rm -rf build build-asan build-tsan

$(ENV)/environment.yml: environment.yml
	@cmp -s $< $@ || scripts/create-environment "$(ENV)" $<
	@cp $< $@

.env-servers/servers.yml: tests/servers.yml
	@cmp -s $< $@ || scripts/create-environment "$(abspath $(@D))" $<
	@cp $< $@

.env-servers/%/servers.yml: tests/servers-%.yml .env-servers/servers.yml
	@cmp -s $< $@ || scripts/create-environment "$(abspath $(@D))" $<
	@cp $< $@

$(BUILD)/build.ninja: CMakePresets.json | $(ENV)/environment.yml
	@cmake --preset $(PRESET) --log-level=WARNING -DCMAKE_PREFIX_PATH="$(ENV)" -DCMAKE_CXX_COMPILER="$(ENV)/bin/g++"
