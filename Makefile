# PRESET is release, asan or tsan. ENV is the folder of the conda environment.
PRESET ?= release
ENV := $(CURDIR)/.env
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
BUILD := $(if $(filter release,$(PRESET)),build,build-$(PRESET))

export PATH := $(ENV)/bin:$(PATH)
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := 1
export CCACHE_SLOPPINESS := pch_defines,time_macros,include_file_mtime,include_file_ctime

.PHONY: build build-tests test format clean

build: $(BUILD)/build.ninja
	@cmake --build $(BUILD) -j $(JOBS) --target edgemill_cli

build-tests: $(BUILD)/build.ninja
	@cmake --build $(BUILD) -j $(JOBS)

test: build-tests
	@ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure

CXX_FILES = $(shell find include src tests examples bench -name '*.cc' -o -name '*.h' 2>/dev/null)

format: $(ENV)/environment.yml
	@clang-format -i $(CXX_FILES)

clean:
	rm -rf build build-asan build-tsan

$(ENV)/environment.yml: environment.yml
	@cmp -s $< $@ || scripts/create-environment "$(ENV)"
	@cp $< $@

$(BUILD)/build.ninja: CMakePresets.json | $(ENV)/environment.yml
	@cmake --preset $(PRESET) --log-level=WARNING -DCMAKE_PREFIX_PATH="$(ENV)" -DCMAKE_CXX_COMPILER="$(ENV)/bin/g++"
