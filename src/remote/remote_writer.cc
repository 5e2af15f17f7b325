#include "remote/remote_writer.h"

#include <arrow/api.h>
#include <fmt/format.h>
#include <xxhash.h>
#include <nlohmann/json.hpp>

#include "core/arrow_status.h"
#include "core/cast.h"
#include "core/hash_column.h"
#include "core/ids.h"
#include "core/json_text.h"
#include "core/names.h"
#include "core/server_link.h"
#include "core/wire.h"
#include "formats/json_values.h"
#include "remote/sender.h"

namespace edgemill::remote {
namespace {

constexpr int serial_bits = 47;

std::uint64_t hash_text(std::string_view text, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

const Caster& iso_caster() {
  static const Caster caster(Converter({.blob_format = "base64"}), convert_json);
  return caster;
}

// A JSON array of texts with no closing bracket, so that a pair's is the start of its edges'.
std::string identity_of(const Elements& elements, std::int64_t element, bool with_key) {
  std::string json;
  std::string text;
  const auto add = [&](const arrow::ArrayVector& parts) {
    for (const auto& part : parts) {
      text.clear();
      append_text(text, *part, element);
      append_json_string(json += json.empty() ? '[' : ',', text);
    }
  };
  std::ranges::for_each(elements.ends, add);
  if (with_key) add(elements.key);
  return json;
}

// What a mirror wrote once, and has to delete.
class GoneElements final : public Elements {
 public:
  GoneElements(const std::vector<std::string>& identities, const std::vector<IdType>& id_types,
               const std::vector<Property>& key_parts) {
    count = std::ssize(identities);
    live.assign(count, 1);
    std::vector<std::vector<std::string>> rows;
    rows.reserve(identities.size());
    for (const std::string& identity : identities) rows.push_back(nlohmann::json::parse(identity + ']'));
    std::vector<RowFault> faults;
    std::size_t place = 0;
    const auto next_column = [&](const Type& type) {
      arrow::StringBuilder texts;
      for (const auto& row : rows) require(texts.Append(place < row.size() ? row[place] : ""));
      ++place;
      return iso_caster().cast(require(texts.Finish()), type, 0, faults);
    };
    for (const IdType& id_type : id_types) {
      auto& parts = ends.emplace_back();
      for (const IdPartType part : id_type) parts.push_back(next_column(arrow_type(part)));
    }
    for (const Property& part : key_parts) key.push_back(next_column(part.type));
    // These were written before the mapping was edited, and mean nothing now.
    for (const RowFault& fault : faults) live[fault.row] = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) live[i] = rows[i].size() == place ? live[i] : 0;
  }

  void reject(std::int64_t element, std::size_t end, std::string what, std::string fix) override {
    // What the server cannot hold, it does not have.
    live[element] = 0;
    if (end == SIZE_MAX)
      throw DataError(
          Problem{.what = "a mirror could not delete an element: " + what, .fix = std::move(fix)});
  }
};

// What a task would otherwise ask the ledger.
struct Brief {
  std::string job;
  std::map<std::string, std::int64_t> generations;  // by input
};

class RemoteWriter : public MappingWriter {
 public:
  RemoteWriter(Destination& destination, const MappingShape& mapping, const Schema& schema, Brief brief = {})
      : to_(destination),
        mapping_(for_server(mapping, schema)),
        limits_(to_.server.limits()),
        brief_(std::move(brief)) {
    for (const EndShape& end : mapping.ends)
      id_types_.push_back(find_named(schema.vertices, end.label)->id_type);
    persevere(limits_.retry_seconds, to_.stop, [&](bool) { writer_ = to_.server.writer(mapping_); });
    if (mapping.mode == Mode::mirror || (mapping_.is_keyless() && !mapping.has_fixed_order))
      turn_ = to_.ledger->begin_turn();
    ledger_label_ = mapping.label;
    for (const EndShape& end : mapping.ends) ledger_label_ += '\n' + end.label;
  }

  bool rejects_on_write() const override { return true; }
  std::unique_ptr<PreparedWrite> prepare(Elements& elements) override {
    return defer([&] { write(elements); });
  }
  ElementCounts finish() override { return counts_; }

  std::string brief(const std::vector<Unread>& inputs) override {
    Brief brief{to_.job};
    to_.ledger->transact([&] {
      for (const Unread& input : mapping_.is_keyless() ? inputs : std::vector<Unread>())
        brief.generations[input.name] = generation(input.name, input.from.rows == 0);
    });
    return to_wire(brief);
  }

  std::string hand_in() override { return to_wire(std::pair(counts_, to_.has_written)); }

  void take_over(const std::vector<std::string>& receipts) override {
    for (const std::string& receipt : receipts) {
      const auto [counts, has_written] = from_wire<std::pair<ElementCounts, bool>>(receipt);
      count(counts);
      to_.has_written = to_.has_written || has_written;
    }
  }

  ElementCounts settle() override {
    ElementCounts counts;
    ServerMapping removal = mapping_;
    removal.mode = Mode::remove;
    removal.properties.clear();
    std::vector<std::string> gone = to_.ledger->find_gone(mapping_.name, turn_, true);
    if (!gone.empty() && !mapping_.allows_deletes && (!has_rows_ || unreadable_id_))
      refuse_doubtful_deletes();
    for (; !gone.empty(); gone = to_.ledger->find_gone(mapping_.name, turn_, false)) {
      GoneElements elements(gone, id_types_, mapping_.key);
      const auto writer = to_.server.writer(removal);
      writer->adapt(elements);
      to_.has_written = true;
      counts.deleted += send({*writer, limits_, to_.stop}, removal, elements).deleted;
      to_.ledger->forget(mapping_.name, gone);
    }
    return counts;
  }

 private:
  void write(Elements& elements) {
    if (mapping_.is_keyless()) {
      add_serials(elements);
    } else {
      std::vector<RowFault> faults;
      for (std::size_t i = 0; i < elements.key.size(); ++i) {
        const Property* property = find_named(mapping_.properties, mapping_.key[i].name);
        elements.key[i] = property != nullptr
                              ? elements.properties[property - mapping_.properties.data()]
                              : iso_caster().cast(elements.key[i], mapping_.key[i].type, 0, faults);
      }
      for (const RowFault& fault : faults) elements.reject(fault.row, 2, fault.what, fault.fix);
    }
    if (mapping_.mode == Mode::mirror) record(elements);
    writer_->adapt(elements);
    Sending sending{*writer_, limits_, to_.stop};
    if (mapping_.accumulates()) {
      sending.keep_undo = [&](const std::string& saved) { to_.ledger->save_undo(to_.version, saved); };
      sending.restore = [&](const std::string& saved) { to_.server.restore(saved); };
    }
    to_.has_written = to_.has_written || std::ranges::count(elements.live, 1) > 0;
    count(send(sending, mapping_, elements));
  }

  void count(const ElementCounts& counts) {
    counts_ = {counts_.created + counts.created, counts_.updated + counts.updated,
               counts_.deleted + counts.deleted};
  }

  // From the edge's values and either its place in its input or, where that may change, the count of its
  // twins.
  void add_serials(Elements& elements) {
    std::vector<std::uint64_t> hashes(elements.count);
    for (const auto& columns : {elements.ends[0], elements.ends[1], elements.properties}) {
      for (const auto& column : columns) hash_column(*column, hashes);
    }
    if (turn_ > 0) {
      to_.ledger->transact([&] {
        for (std::int64_t i = 0; i < elements.count; ++i) {
          if (elements.live[i] != 0)
            hashes[i] = hash_text(
                std::to_string(to_.ledger->meet(twins(), "", fmt::format("{:x}", hashes[i]), turn_)),
                hashes[i]);
        }
      });
    } else {
      const std::uint64_t input =
          hash_text(elements.input, generation(elements.input, elements.first_row == 0));
      for (std::int64_t i = 0; i < elements.count; ++i) {
        const std::array<std::int64_t, 2> place = elements.place_of(i);
        hashes[i] = XXH3_64bits_withSeed(place.data(), sizeof place, hashes[i] ^ input);
      }
    }
    const std::int64_t first = serials_of(to_.job, mapping_.name).first;
    for (std::uint64_t& hash : hashes) hash = first + (hash >> (64 - serial_bits));
    elements.key = {
        std::make_shared<arrow::Int64Array>(elements.count, arrow::Buffer::FromVector(std::move(hashes)))};
  }

  std::int64_t generation(const std::string& input, bool is_start) const {
    return to_.ledger != nullptr ? to_.ledger->generation(mapping_.name, input, is_start, to_.version)
                                 : brief_.generations.at(input);
  }

  std::string twins() const { return mapping_.name + "\ntwins"; }

  void record(const Elements& elements) {
    has_rows_ = has_rows_ || elements.count > 0;
    if (!unreadable_id_) unreadable_id_ = elements.unreadable_id;
    to_.ledger->transact([&] {
      for (const std::int64_t i : elements.spared)
        to_.ledger->spare(mapping_.name, identity_of(elements, i, !mapping_.is_keyless()), turn_);
      for (std::int64_t i = 0; i < elements.count; ++i) {
        if (elements.live[i] != 0)
          to_.ledger->meet(mapping_.name, ledger_label_, identity_of(elements, i, true), turn_);
      }
    });
  }

  [[noreturn]] void refuse_doubtful_deletes() const {
    std::vector<Problem> problems;
    if (unreadable_id_) problems.push_back(*unreadable_id_);
    problems.push_back(
        {.what = fmt::format("mirror {} would delete from the server, but {}", quote(mapping_.name),
                             has_rows_ ? "a row's id cannot be read" : "its source is empty"),
         .fix = "mend the source or, if the deletions are right, load with --allow-deletes"});
    throw DataError(std::move(problems));
  }

  Destination& to_;
  ServerMapping mapping_;
  WriteLimits limits_;
  Brief brief_;
  std::vector<IdType> id_types_;
  std::unique_ptr<BatchWriter> writer_;
  std::string ledger_label_;
  std::int64_t turn_ = 0;
  ElementCounts counts_;
  bool has_rows_ = false;
  std::optional<Problem> unreadable_id_;
};

struct TaskDestination {
  std::unique_ptr<GraphServer> server;
  Destination destination;
};

class TaskWriter final : TaskDestination, public RemoteWriter {
 public:
  TaskWriter(TaskDestination own, const MappingShape& mapping, const Schema& schema, const Brief& brief)
      : TaskDestination(std::move(own)), RemoteWriter(destination, mapping, schema, brief) {}
};

}  // namespace

ServerMapping for_server(const MappingShape& mapping, const Schema& schema) {
  ServerMapping seen{mapping};
  if (!mapping.is_edges() || (mapping.mode == Mode::remove && mapping.key_size == 0)) return seen;
  const EdgeLabel& label = *find_named(schema.edges, mapping.label);
  seen.key = label.key.value_or(std::vector<Property>{{serial_key, arrow::int64()}});
  for (Property& part : seen.key) {
    if (const Property* property = find_named(label.properties, part.name)) part = *property;
  }
  return seen;
}

std::pair<std::int64_t, std::int64_t> serials_of(const std::string& job, const std::string& mapping) {
  const auto first =
      static_cast<std::int64_t>(hash_text(mapping, hash_text(job)) >> (serial_bits + 1) << serial_bits);
  return {first, first + ((std::int64_t{1} << serial_bits) - 1)};
}

std::unique_ptr<MappingWriter> make_remote_writer(Destination& destination, const MappingShape& mapping,
                                                  const Schema& schema) {
  return std::make_unique<RemoteWriter>(destination, mapping, schema);
}

std::unique_ptr<MappingWriter> make_task_writer(std::unique_ptr<GraphServer> server,
                                                const MappingShape& mapping, const Schema& schema,
                                                const std::string& brief, std::stop_token stop) {
  const auto known = from_wire<Brief>(brief);
  Destination destination{
      .server = *server, .ledger = nullptr, .stop = std::move(stop), .version = 0, .job = known.job};
  return std::make_unique<TaskWriter>(TaskDestination{std::move(server), std::move(destination)}, mapping,
                                      schema, known);
}

}  // namespace edgemill::remote
