name: edgemill
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - cxx-compiler
  - cmake>=3.28
  - ninja
  - ccache
  - mold
  # Libraries
  - libarrow=25
  - libarrow-compute=25
  - libparquet=25
  - libsqlite
  - libarchive
  - libiconv
  - libhwy
  - simdjson
  - nlohmann_json
  - yaml-cpp
  - fmt
  - tbb-devel
  - xxhash
  - cli11
  # Tests and linters
  - gtest
  - clang-tools
  - python=3.13
  - ruff
  - mypy
