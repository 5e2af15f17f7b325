find_package(Arrow 25 REQUIRED)
find_package(ArrowCompute REQUIRED)
find_package(Parquet REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(pugixml REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(TBB REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(iconv_library iconv REQUIRED)
find_library(crypto_library crypto REQUIRED)
find_library(edit_library edit REQUIRED)
find_library(lzma_library lzma REQUIRED)
find_library(icu_library icuuc REQUIRED)
find_library(icu_regex_library icui18n REQUIRED)
find_library(mariadb_library mariadb PATH_SUFFIXES mariadb REQUIRED)
find_library(odbc_library odbc REQUIRED)
find_library(pq_library pq REQUIRED)
find_library(re2_library re2 REQUIRED)
find_library(rdkafka_library rdkafka REQUIRED)
find_library(utf8proc_library utf8proc REQUIRED)
find_library(xxhash_library xxhash REQUIRED)

add_library(edgemill_dependencies INTERFACE)
target_link_libraries(edgemill_dependencies INTERFACE
  Arrow::arrow_shared ArrowCompute::arrow_compute_shared Parquet::parquet_shared fmt::fmt hwy::hwy LibArchive::LibArchive
  nlohmann_json::nlohmann_json simdjson::simdjson SQLite3::SQLite3 TBB::tbb yaml-cpp::yaml-cpp
  CURL::libcurl pugixml::pugixml
  ${crypto_library} ${iconv_library} ${icu_library} ${mariadb_library} ${odbc_library} ${pq_library} ${re2_library}
  ${icu_regex_library} ${lzma_library} ${rdkafka_library} ${utf8proc_library} ${xxhash_library} ${CMAKE_DL_LIBS})

# The programs find their libraries with no environment activated.
get_filename_component(dependency_folder ${xxhash_library} DIRECTORY)
set(CMAKE_BUILD_RPATH ${dependency_folder} ${dependency_folder}/mariadb)

set(heavy_headers <algorithm> <chrono> <filesystem> <functional> <map> <mutex> <ranges> <unordered_map>
  <arrow/api.h> <fmt/format.h> <fmt/ranges.h> <tbb/parallel_for.h>)
