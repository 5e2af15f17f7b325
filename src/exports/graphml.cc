// A whole graph as GraphML. A node's id is LABEL:ID, and labels are the keys labelV and labelE, as in
// TinkerPop.
#include <map>
#include <utility>

#include <arrow/api.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/json_text.h"
#include "core/names.h"
#include "edgemill/output.h"
#include "formats/file_writer.h"

namespace edgemill {
namespace {

void append_escaped(std::string& out, std::string_view text) {
  const auto is_banned = [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; };
  if (std::ranges::any_of(text, is_banned) || text.find("\xEF\xBF\xBE") != text.npos ||
      text.find("\xEF\xBF\xBF") != text.npos)
    throw DataError(
        Problem{.what = fmt::format("{} has a control character, which XML cannot hold", quote(text)),
                .outcome = "No file was written.",
                .fix = "remove it by a rule, or export each label as jsonl"});
  for (const char c : text) {
    if (std::string_view("&<>\"\t\n\r").find(c) == std::string_view::npos) {
      out += c;
    } else {
      fmt::format_to(std::back_inserter(out), "&#{};", static_cast<int>(c));
    }
  }
}

std::string escaped(std::string_view text) {
  std::string out;
  append_escaped(out, text);
  return out;
}

class GraphmlWriter {
 public:
  GraphmlWriter(const Graph& graph, const OutputOptions& options)
      : graph_(graph), info_(graph.info()), file_(options.file, options.stop) {}

  void write() {
    text_ =
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml "
        "xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n"
        "<key id=\"labelV\" for=\"node\" attr.name=\"labelV\" attr.type=\"string\"/>\n<key id=\"labelE\" "
        "for=\"edge\" attr.name=\"labelE\" attr.type=\"string\"/>\n";
    for (const VertexLabelInfo& label : info_.vertices) keys_for("node", with_id(label));
    for (const EdgeLabelInfo& label : info_.edges) keys_for("edge", label.properties);
    text_ += "<graph id=\"G\" edgedefault=\"directed\">\n";
    for (const VertexLabelInfo& label : info_.vertices)
      add(graph_.vertices(label.name), label.name, {label.name}, keys_for("node", with_id(label)));
    for (const EdgeLabelInfo& label : info_.edges) {
      for (const auto& [from, to] : label.ends)
        add(graph_.edges(label.name, from, to), label.name, {from, to}, keys_for("edge", label.properties));
    }
    text_ += "</graph>\n</graphml>\n";
    flush();
    file_.commit();
  }

 private:
  static std::vector<PropertyInfo> with_id(const VertexLabelInfo& label) {
    std::vector<PropertyInfo> all = label.properties;
    all.insert(all.begin(), {"_id", label.id_type.size() == 1 ? label.id_type[0] : "string"});
    return all;
  }

  // Declares those that are new.
  std::vector<std::string> keys_for(const char* kind, const std::vector<PropertyInfo>& properties) {
    static const std::map<std::string, std::string> types = {{"bool", "boolean"},
                                                             {"int32", "int"},
                                                             {"int64", "long"},
                                                             {"float32", "float"},
                                                             {"float64", "double"}};
    std::vector<std::string> ids;
    for (const auto& [name, type] : properties) {
      const auto [key, is_new] =
          keys_.try_emplace(fmt::format(R"(for="{}" attr.name="{}" attr.type="{}")", kind, escaped(name),
                                        types.contains(type) ? types.at(type) : "string"),
                            fmt::format("k{}", keys_.size()));
      if (is_new) text_ += fmt::format("<key id=\"{}\" {}/>\n", key->second, key->first);
      ids.push_back(key->second);
    }
    return ids;
  }

  void add_cell(const arrow::Array& column, std::int64_t row) {
    cell_.clear();
    append_text(cell_, column, row);
    append_escaped(text_, cell_);
  }

  // The keys are those of the table's last columns.
  void add(const Table& table, const std::string& label, const std::vector<std::string>& ends,
           const std::vector<std::string>& keys) {
    const bool is_edge = ends.size() == 2;
    std::vector<std::string> id_starts;
    for (const std::string& end : ends) {
      std::string& start = id_starts.emplace_back(!is_edge            ? "<node id=\""
                                                  : id_starts.empty() ? "<edge source=\""
                                                                      : "\" target=\"");
      for (const char c : escaped(end)) start += c == ':' ? "%3A" : c == '%' ? "%25" : std::string(1, c);
      start += ':';
    }
    const std::string labelled =
        fmt::format("\"><data key=\"label{}\">{}</data>", is_edge ? 'E' : 'V', escaped(label));
    while (const auto batch = require(table->Next())) {
      const arrow::ArrayVector& columns = batch->columns();
      for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
        for (std::size_t end = 0; end < ends.size(); ++end) {
          text_ += id_starts[end];
          add_cell(*columns[end], row);
        }
        text_ += labelled;
        for (std::size_t i = 0; i < keys.size(); ++i) {
          const arrow::Array& column = *columns[columns.size() - keys.size() + i];
          if (column.IsNull(row)) continue;
          text_.append("<data key=\"").append(keys[i]).append("\">");
          add_cell(column, row);
          text_ += "</data>";
        }
        text_ += is_edge ? "</edge>\n" : "</node>\n";
      }
      flush();
    }
  }

  void flush() {
    if (file_.is_terminal()) text_ = printable_except(text_, "\n");
    require(file_.Write(std::exchange(text_, "")), file_.name());
  }

  const Graph& graph_;
  GraphInfo info_;
  FileWriter file_;
  std::map<std::string, std::string> keys_;  // their ids, by their other attributes
  std::string text_;
  std::string cell_;
};

}  // namespace

void write_graphml(const Graph& graph, const OutputOptions& options) {
  GraphmlWriter(graph, options).write();
}

}  // namespace edgemill
