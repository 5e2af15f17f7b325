// A whole run of HugeGraph-Loader as a job of ours.
#pragma once

#include "compat/hugegraph/flags.h"
#include "compat/hugegraph/inputs.h"
#include "compat/hugegraph/mapping_file.h"
#include "connectors/hugegraph/catalog.h"

namespace edgemill::compat {

// Where the original keeps its failed rows and its progress.
std::filesystem::path struct_folder(const LoaderFlags& flags);
std::filesystem::path failure_file(const LoaderFlags& flags, const std::string& id);

struct MappingOrigin {
  std::string id;  // of its input
  bool is_edges = false;
  bool is_first = false;  // of its input's
};

struct LoaderJob {
  Json json;
  std::map<std::string, MappingOrigin> origins;  // by the mapping's name
};

class LoaderTranslation {
 public:
  // Reads the mapping file and the start of each input. The flags must outlive it.
  explicit LoaderTranslation(const LoaderFlags& flags);

  // `suffix` ends the name of each mapping. With no `into`, it is for a folder that is yet to be chosen.
  LoaderJob job(const hugegraph::Catalog& catalog, const std::string& into, const std::string& suffix);

  std::map<std::string, LoaderInput> inputs;  // by id, and only those that have something to read
  Variables secrets;

 private:
  void choose_files();

  const LoaderFlags& flags_;
  std::vector<InputStruct> structs_;
};

}  // namespace edgemill::compat
