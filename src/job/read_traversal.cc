#include "job/read_traversal.h"

#include <ranges>

#include "job/read_values.h"

namespace edgemill::job {
namespace {

std::optional<std::string> read_text(const std::optional<Value>& value) {
  return value ? value->text() : std::nullopt;
}

// A list, or one text with commas as on the command line.
std::vector<std::string> read_labels(const std::optional<Value>& value) {
  if (!value || value->is_list()) return read_names(value);
  std::vector<std::string> labels;
  for (const std::string text = value->name(); const auto label : std::views::split(text, ',')) {
    labels.emplace_back(std::ranges::find_if(label, [](char c) { return c != ' '; }), label.end());
  }
  return labels;
}

}  // namespace

TraversalSpec read_traversal(const Value& value) {
  Fields fields(value, "a traversal", "{name: NAME, algorithm: bfs, from: LABEL:ID}");
  TraversalSpec spec{.name = name_of(fields.required("name", "NAME")),
                     .algorithm = name_of(fields.required("algorithm", "bfs")),
                     .line = value.line()};
  RunOptions& options = spec.options;
  options.from = read_names(fields.literal("from"));
  options.to = read_text(fields.literal("to"));
  options.edges = read_labels(fields.optional("edges"));
  if (const auto undirected = fields.optional("undirected"))
    options.undirected = undirected->boolean() == true;
  options.weight = read_text(fields.optional("weight"));
  options.time = read_text(fields.optional("time"));
  options.span = read_text(fields.optional("span"));
  options.iterations = read_number<std::int64_t>(fields.optional("iterations"), "a whole number");
  options.hops = read_number<std::int64_t>(fields.optional("hops"), "a whole number");
  options.top = read_number<std::int64_t>(fields.optional("top"), "a whole number");
  options.limit = read_number<std::int64_t>(fields.optional("limit"), "a whole number");
  options.damping = read_number<double>(fields.optional("damping"), "a number from 0 to 1");
  if (const auto start = fields.optional("start"))
    options.from_touched = start->choice({"all", "touched"}) == 1;
  options.parameters = read_settings(fields.optional("param"));
  options.where = read_text(fields.optional("where"));
  fields.finish();
  return spec;
}

}  // namespace edgemill::job
