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
  - nodejs=22  # builds the console's page
  - nanobind
  - patchelf
  - pyelftools
  - pip
  # Libraries
  - libarrow=25
  - libarrow-compute=25
  - libparquet=25
  - libsqlite
  - libarchive
  - libiconv
  - libhwy
  - libutf8proc
  - simdjson
  - nlohmann_json
  - yaml-cpp
  - fmt
  - tbb-devel
  - xxhash
  - cli11
  - librdkafka
  - libpq
  - mariadb-connector-c
  - unixodbc
  - libcurl
  - pugixml
  - re2
  - openssl
  - icu
  - liblzma-devel
  - libedit
  - cpp-httplib
  - openmpi  # only `--mpi` loads it
  # Tests and linters
  - gtest
  - clang-tools=22
  - clang-22  # the built-in headers that clang-tidy needs
  - python=3.13
  - ruff
  - mypy
  # Kafka, Neo4j and JEXL for the tests, and the first two's own clients
  - openjdk=21
  - maven
  - python-confluent-kafka
  - neo4j-python-driver
  # Independent readers and writers
  - redis-py
  - fastavro
  - jsonschema
