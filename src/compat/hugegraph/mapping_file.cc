#include "compat/hugegraph/mapping_file.h"

#include "core/small_file.h"

namespace edgemill::compat {
namespace {

void add_mapping(InputStruct& to, const Config& mapping, bool is_edges, const std::string& more_keys) {
  mapping.allow_only(
      "label skip field_mapping mapping value_mapping selected ignored null_values update_strategies "
      "batch_size " +
      more_keys + (is_edges ? " source target unfold_source unfold_target" : " id unfold"));
  if (!mapping["skip"].boolean(false)) (is_edges ? to.edges : to.vertices).push_back(mapping);
}

// Mappings of one path share its first input. Those of files are numbered first.
std::vector<InputStruct> read_version_1(const Config& root) {
  root.allow_only("version vertices edges backendStoreInfo");
  std::vector<InputStruct> structs;
  std::map<std::string, std::size_t> by_path;
  for (const bool takes_files : {true, false}) {
    for (const bool is_edges : {false, true}) {
      for (const Config& mapping : root[is_edges ? "edges" : "vertices"].items()) {
        const Config input = mapping.required("input");
        const std::string type = lower_case(input.required("type").text());
        if ((type == "file" || type == "hdfs") != takes_files) continue;
        const std::size_t place =
            takes_files
                ? by_path.try_emplace(type + input.required("path").text(), structs.size()).first->second
                : structs.size();
        if (place == structs.size()) structs.push_back({std::to_string(place + 1), input});
        add_mapping(structs[place], mapping, is_edges, "input");
      }
    }
  }
  if (structs.empty()) root.refuse("has neither vertices nor edges");
  return structs;
}

std::vector<InputStruct> read_version_2(const Config& root) {
  root.allow_only("version structs backendStoreInfo");
  std::vector<InputStruct> structs;
  for (const Config& each : root.required("structs").items()) {
    each.allow_only("id skip input vertices edges");
    // It names the file of failed rows.
    const std::string id = each.required("id").text();
    if (id.empty() || id.find('/') != std::string::npos ||
        std::ranges::count(structs, id, &InputStruct::id) > 0)
      each["id"].refuse("must differ from the others, and have no slash");
    InputStruct& added = structs.emplace_back(id, each.required("input"));
    if (each["vertices"].items().empty() && each["edges"].items().empty())
      each.refuse("has neither vertices nor edges");
    if (each["skip"].boolean(false)) continue;
    for (const Config& mapping : each["vertices"].items()) add_mapping(added, mapping, false, "");
    for (const Config& mapping : each["edges"].items()) add_mapping(added, mapping, true, "");
  }
  return structs;
}

}  // namespace

std::vector<InputStruct> read_structs(const std::filesystem::path& file) {
  const Config root(file, read_small_file(file));
  if (root["structs"] && !root["version"])
    root["version"].refuse("is missing", R"(a file that has structs needs "version": "2.0")");
  std::vector<InputStruct> structs =
      root["version"].choice({"1.0", "2.0"}) == "1.0" ? read_version_1(root) : read_version_2(root);
  std::erase_if(structs, [](const InputStruct& each) { return each.vertices.empty() && each.edges.empty(); });
  return structs;
}

}  // namespace edgemill::compat
