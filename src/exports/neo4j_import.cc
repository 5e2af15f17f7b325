// A whole graph as the files of `neo4j-admin database import`, with the values that a load over Bolt gives.
#include <arrow/api.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "connectors/neo4j/packstream.h"
#include "core/arrow_status.h"
#include "core/json_text.h"
#include "core/names.h"
#include "edgemill/output.h"
#include "formats/file_writer.h"

namespace edgemill {
namespace {

namespace fs = std::filesystem;

struct DelimiterInUse {};

std::string import_type(const arrow::DataType& type) {
  if (neo4j::is_flat_list(type)) return import_type(*type.field(0)->type()) + "[]";
  if (arrow::is_integer(type.id())) return "long";
  if (arrow::is_floating(type.id())) return "double";
  switch (type.id()) {
    case arrow::Type::BOOL: return "boolean";
    case arrow::Type::DATE32: return "date";
    case arrow::Type::TIMESTAMP: return "datetime";
    case arrow::Type::BINARY: return "byte[]";
    default: return "string";
  }
}

void append_quoted(std::string& out, std::string_view text) {
  out += '"';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

// The importer would cut "price (EUR)" to "price ", and a header has no escapes.
void check_property_names(const auto& labels) {
  for (const auto& label : labels) {
    for (const PropertyInfo& property : label.properties) {
      if (property.name.find_first_of("({") == std::string::npos) continue;
      throw DataError(Problem{.what = fmt::format("property {} of {} has a ( or a {{ in its name, which "
                                                  "neo4j-admin would take for its own syntax",
                                                  quote(property.name), quote(label.name)),
                              .outcome = "No file was written.",
                              .fix = "rename it in the job, or load the server over Bolt instead"});
    }
  }
}

class ImportWriter {
 public:
  ImportWriter(const Graph& graph, fs::path folder, std::stop_token stop, char delimiter)
      : graph_(graph),
        info_(graph.info()),
        folder_(std::move(folder)),
        stop_(std::move(stop)),
        delimiter_(delimiter) {}

  // Returns the importer's arguments.
  std::string write() {
    for (const VertexLabelInfo& label : info_.vertices) {
      const bool is_long = label.id_type == std::vector<std::string>{"int64"};
      add("nodes", label.name, graph_.vertices(label.name),
          {fmt::format("_id:ID({}){{id-type:{}}}", id_space(label.name), is_long ? "long" : "string")});
    }
    for (const EdgeLabelInfo& label : info_.edges) {
      for (const auto& [from, to] : label.ends)
        add("relationships", label.name, graph_.edges(label.name, from, to),
            {fmt::format(":START_ID({})", id_space(from)), fmt::format(":END_ID({})", id_space(to))});
    }
    return fmt::format("--multiline-fields=true\n--array-delimiter=U+{:04X}\n{}", delimiter_, arguments_);
  }

 private:
  std::string id_space(const std::string& label) const {
    return RE2::FullMatch(label, R"([[:alpha:]]\w*)")
               ? label
               : fmt::format("_{}", std::ranges::find(info_.vertices, label, &VertexLabelInfo::name) -
                                        info_.vertices.begin());
  }

  void append_value(std::string& out, const arrow::Array& column, std::int64_t row) const {
    const std::size_t start = out.size();
    if (column.type_id() == arrow::Type::BINARY) {
      for (const char byte : static_cast<const arrow::BinaryArray&>(column).GetView(row))
        out.append(out.size() > start ? 1 : 0, delimiter_)
            .append(std::to_string(static_cast<signed char>(byte)));
    } else if (neo4j::is_flat_list(*column.type())) {
      const auto& lists = static_cast<const arrow::ListArray&>(column);
      for (std::int64_t item = lists.value_offset(row); item < lists.value_offset(row + 1); ++item) {
        if (lists.values()->IsNull(item))
          throw DataError(Problem{.what = "a list has a null in it, which Neo4j cannot hold",
                                  .fix = "remove it by a rule"});
        const std::size_t own = out.append(item > lists.value_offset(row) ? 1 : 0, delimiter_).size();
        append_value(out, *lists.values(), item);
        if (out.find(delimiter_, own) != std::string::npos) throw DelimiterInUse();
      }
    } else {
      append_text(out, column, row);
    }
  }

  void add(const std::string& kind, const std::string& label, const Table& table,
           std::vector<std::string> header) {
    if (label.find(delimiter_) != std::string::npos) throw DelimiterInUse();
    std::string name = label.substr(0, 60);
    RE2::GlobalReplace(&name, RE2(R"(\W+)", RE2::Latin1), "_");
    name = fmt::format("{}-{}-{}.csv", kind, ++files_, name);
    arguments_ += fmt::format("--{}={}\n", kind, name);
    for (const auto& field : std::span(table->schema()->fields()).subspan(header.size()))
      header.push_back(field->name() + ':' + import_type(*field->type()));
    std::string text;
    for (const std::string& column : header) {
      append_quoted(text, column);
      text += ',';
    }
    FileWriter file(folder_ / name, stop_);
    require(file.Write(text + (kind == "nodes" ? ":LABEL\n" : ":TYPE\n")), file.name());
    std::string cell;
    while (const auto batch = require(table->Next())) {
      text.clear();
      for (std::int64_t row = 0; row < batch->num_rows(); ++row, text += '\n') {
        for (const auto& column : batch->columns()) {
          cell.clear();
          if (column->IsValid(row)) append_value(cell, *column, row);
          if (column->IsValid(row)) append_quoted(text, cell);
          text += ',';
        }
        append_quoted(text, label);
      }
      require(file.Write(text), file.name());
    }
    file.commit();
  }

  const Graph& graph_;
  GraphInfo info_;
  fs::path folder_;
  std::stop_token stop_;
  char delimiter_;
  int files_ = 0;
  std::string arguments_;
};

}  // namespace

std::string write_neo4j_import(const Graph& graph, const fs::path& folder, const std::stop_token& stop) {
  const GraphInfo info = graph.info();
  check_property_names(info.vertices);
  check_property_names(info.edges);
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw IoError(Problem{.file = folder, .what = "cannot create the folder: " + error.message()});
  // It comes last, so that a folder which has it is whole.
  fs::remove(folder / "import.args", error);
  for (const char delimiter : {';', '\x1F'}) {
    try {
      write_text(ImportWriter(graph, folder, stop, delimiter).write(), folder / "import.args");
      return "neo4j-admin database import full neo4j @import.args";
    } catch (const DelimiterInUse&) {
      continue;
    }
  }
  throw DataError(Problem{.what = "the lists hold both ; and U+001F, so neither can separate their items",
                          .fix = "load the server over Bolt instead"});
}

}  // namespace edgemill
