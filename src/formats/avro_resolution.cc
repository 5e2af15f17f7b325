#include "formats/avro_resolution.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/names.h"

namespace edgemill::avro {
namespace {

[[noreturn]] void throw_unresolved(const std::string& what) {
  throw Unresolved(Problem{.what = what, .fix = "change the reader's schema"});
}

std::string_view last_part(std::string_view name) { return name.substr(name.rfind('.') + 1); }

bool is_same(const Node& writer, const Node& reader) {
  const auto names_it = [&](const std::string& name) { return last_part(name) == last_part(writer.name); };
  const bool is_other_decimal =
      writer.logical == "decimal" && reader.logical == "decimal" && writer.scale != reader.scale;
  return writer.kind == reader.kind && writer.size == reader.size && !is_other_decimal &&
         (names_it(reader.name) || std::ranges::any_of(reader.aliases, names_it));
}

bool is_promoted(Kind writer, Kind reader) {
  if (writer >= Kind::int32 && writer < reader && reader <= Kind::float64) return true;
  return (writer == Kind::string && reader == Kind::bytes) ||
         (writer == Kind::bytes && reader == Kind::string);
}

// The branch with the full name, else the first of the same type, else the first that the value widens to.
std::size_t choose_branch(const Node& writer, const Node& reader) {
  const auto& all = reader.branches;
  auto found =
      std::ranges::find_if(all, [&](const Node* b) { return b->name == writer.name && is_same(writer, *b); });
  if (found == all.end())
    found = std::ranges::find_if(all, [&](const Node* b) { return is_same(writer, *b); });
  if (found == all.end())
    found = std::ranges::find_if(all, [&](const Node* b) { return is_promoted(writer.kind, b->kind); });
  if (found == all.end())
    throw_unresolved(fmt::format("a {} was written, which the reader's union lacks", writer.name));
  return found - all.begin();
}

template <class Float>
void put_widened(std::string& out, Kind writer, Input& input) {
  put_real(out, writer == Kind::float32 ? static_cast<Float>(input.real<float>())
                                        : static_cast<Float>(input.int64()));
}

}  // namespace

void Resolver::rewrite(const Node& writer, const Node& reader, Input& input, std::string& out, int depth) {
  input.visit(depth);
  if (writer.kind == Kind::choice)
    return rewrite(*writer.branches[input.branch(writer)], reader, input, out, depth + 1);
  if (reader.kind == Kind::choice) {
    const std::size_t branch = choose_branch(writer, reader);
    put_long(out, static_cast<std::int64_t>(branch));
    return rewrite(writer, *reader.branches[branch], input, out, depth);
  }
  if (!writer.logical.empty() && !reader.logical.empty() && writer.logical != reader.logical)
    throw_unresolved(
        fmt::format("{} was written, which would be misread as {}", writer.logical, reader.logical));
  if (!is_same(writer, reader) && !is_promoted(writer.kind, reader.kind))
    throw_unresolved(
        fmt::format("the writer's {} does not resolve to the reader's {}", writer.name, reader.name));
  if (reader.kind == Kind::record) {
    rewrite_record(writer, reader, input, out, depth);
  } else if (reader.items != nullptr) {
    std::int64_t count = 0;
    std::string items;
    input.items([&] {
      ++count;
      if (reader.kind == Kind::map) put_bytes(items, input.bytes());
      rewrite(*writer.items, *reader.items, input, items, depth + 1);
    });
    if (count > 0) put_long(out, count);
    out.append(items).push_back('\0');
  } else if (reader.kind == Kind::enumeration) {
    const std::string& symbol = writer.symbols[input.symbol(writer)];
    const auto found = std::ranges::find(reader.symbols, symbol);
    if (found == reader.symbols.end() && !reader.default_symbol)
      throw_unresolved(
          fmt::format("the reader's {} has no symbol {} and no default", reader.name, quote(symbol)));
    put_long(out, found != reader.symbols.end() ? found - reader.symbols.begin()
                                                : static_cast<std::int64_t>(*reader.default_symbol));
  } else if (writer.kind != reader.kind && reader.kind == Kind::float32) {
    put_widened<float>(out, writer.kind, input);
  } else if (writer.kind != reader.kind && reader.kind == Kind::float64) {
    put_widened<double>(out, writer.kind, input);
  } else {
    const std::size_t start = input.used();
    input.skip(writer, depth);
    out += input.since(start);
  }
}

const std::vector<int>& Resolver::places(const Node& writer, const Node& reader) {
  const auto [entry, is_new] = places_.try_emplace({&writer, &reader});
  for (std::size_t i = 0; is_new && i < writer.fields.size(); ++i) {
    const std::string& name = writer.fields[i].name;
    auto found = std::ranges::find(reader.fields, name, &Field::name);
    if (found == reader.fields.end()) {
      found = std::ranges::find_if(reader.fields, [&](const Field& field) {
        return std::ranges::count(field.aliases, name) > 0 &&
               std::ranges::count(writer.fields, field.name, &Field::name) == 0;
      });
    }
    entry->second.push_back(found == reader.fields.end() ? -1
                                                         : static_cast<int>(found - reader.fields.begin()));
  }
  return entry->second;
}

void Resolver::rewrite_record(const Node& writer, const Node& reader, Input& input, std::string& out,
                              int depth) {
  std::vector<std::optional<std::string>> values(reader.fields.size());
  for (std::size_t i = 0; const int place : places(writer, reader)) {
    const Node& type = *writer.fields[i++].type;
    if (place < 0) {
      input.skip(type, depth + 1);
    } else {
      rewrite(type, *reader.fields[place].type, input, values[place].emplace(), depth + 1);
    }
  }
  for (std::size_t i = 0; const Field& field : reader.fields) {
    const auto& value = values[i] ? values[i] : field.default_bytes;
    if (!value)
      throw_unresolved(
          fmt::format("the field {} was not written, and has no default of its type", quote(field.name)));
    out += *value;
    ++i;
  }
}

}  // namespace edgemill::avro
