// Damage to a released store. An input's first byte picks what to replace, and the rest is its new contents.
#include <gtest/gtest.h>

#include "core/memory_file_system.h"
#include "edgemill/run.h"
#include "fuzz/fuzzer.h"
#include "store/catalog.h"
#include "store/segment_writer.h"
#include "support/graph_text.h"

namespace edgemill::test {
namespace {

class StoreInMemory {
 public:
  explicit StoreInMemory(const std::string& name) {
    const std::filesystem::path stored = PROJECT_FOLDER "/tests/released/format-1/" + name;
    folder.files->make_folder(folder.path);
    folder.files->make_folder(folder.segments());
    for (const auto& entry : std::filesystem::recursive_directory_iterator(stored)) {
      if (entry.is_regular_file() && entry.file_size() > 0)
        files[folder.path / entry.path().lexically_relative(stored)] = read_bytes(entry);
    }
    for (const auto& [path, bytes] : files) put(path, bytes);
  }

  void put(const std::filesystem::path& path, std::string_view bytes) const {
    folder.files->remove(path);
    folder.files->open(path, OpenMode::create)->write(0, std::as_bytes(std::span(bytes)));
  }

  std::shared_ptr<FileSystem> memory = make_memory_file_system();
  store::Folder folder{memory.get(), "/graph"};
  std::map<std::filesystem::path, std::string> files;
};

Lines everything_in(const Graph& graph) {
  Lines lines = elements_of(graph);
  const auto add = [&](const Table& table) { std::ranges::move(lines_of(table), std::back_inserter(lines)); };
  add(graph.rejects());
  for (const std::string& name : graph.info().traversals) {
    add(graph.result(name));
    add(graph.changes(name));
  }
  for (const char* algorithm : {"wcc", "pagerank", "triangles"})
    add(run(algorithm, graph, {.threads = 1}).rows);
  return lines;
}

// Any version that can be read is as it was.
TEST(Fuzz, StoreFiles) {
  const StoreInMemory store("rich/store");
  std::map<std::int64_t, Lines> versions;
  for (const std::int64_t version : store::Catalog(store.folder).versions())
    versions[version] = everything_in(Graph(store::Catalog(store.folder).read_snapshot(version)));
  std::vector<std::string> seeds;
  seeds.reserve(store.files.size());
  for (const auto& [path, bytes] : store.files) seeds.push_back(static_cast<char>(seeds.size()) + bytes);
  fuzz(seeds, Bytes::binary, 1000, [&](const std::string& input) {
    if (input.empty()) return;
    for (std::size_t index = 0; const auto& [path, bytes] : store.files)
      store.put(path, index++ == static_cast<unsigned char>(input[0]) ? input.substr(1) : bytes);
    store::Catalog catalog(store.folder);
    const Graph graph(catalog.read_snapshot({}));
    EXPECT_EQ(everything_in(graph), versions[graph.info().version]);
    catalog.read_mappings();
    graph.verify();
  });
}

// With checksums that fit, as a faulty writer would leave them: `verify` is safe, and so is a graph that
// passes.
TEST(Fuzz, Segments) {
  struct Place {
    std::shared_ptr<const store::Snapshot> snapshot;
    const store::Part* part;
    std::string role;
  };
  const std::array stores = {StoreInMemory("rich/store"), StoreInMemory("sharded/store")};
  std::vector<Place> places;
  std::vector<std::string> seeds;
  for (const StoreInMemory& store : stores) {
    const auto snapshot = store::Catalog(store.folder).read_snapshot({});
    for (const auto& part : snapshot->parts()) {
      for (const auto& [role, segment] : part->segments()) {
        const auto bytes = segment->array<char>();
        seeds.push_back(std::string(1, static_cast<char>(places.size())).append(bytes.begin(), bytes.end()));
        places.push_back({snapshot, part.get(), role});
      }
    }
  }
  ASSERT_LE(places.size(), 256);
  fuzz(seeds, Bytes::binary, 2000, [&](const std::string& input) {
    if (input.empty()) return;
    const auto& [sound, chosen, role] = places[static_cast<unsigned char>(input[0]) % places.size()];
    store::StagedFiles files(sound->folder(), 0);
    store::PartInfo changed = chosen->info();
    changed.segments[role] = store::write_segment(files, std::span(input).subspan(1));
    auto parts = sound->parts();
    *std::ranges::find(parts, chosen, &std::shared_ptr<const store::Part>::get) =
        std::make_shared<store::Part>(sound->folder(), changed);
    const Graph graph(std::make_shared<store::Snapshot>(sound->folder(), sound->manifest(), parts));
    graph.verify();
    everything_in(graph);
  });
}

}  // namespace
}  // namespace edgemill::test
