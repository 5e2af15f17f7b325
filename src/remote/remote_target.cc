#include "remote/remote_target.h"

#include <fmt/format.h>

#include "core/names.h"
#include "core/server_link.h"
#include "core/threads.h"
#include "core/wrapped_target.h"
#include "remote/remote_writer.h"

namespace edgemill::remote {
namespace {

class RemoteTransaction final : public WrappedTransaction {
 public:
  RemoteTransaction(std::unique_ptr<TargetTransaction> state, Destination destination, Schema schema)
      : WrappedTransaction(std::move(state)),
        destination_(std::move(destination)),
        schema_(std::move(schema)) {}

  std::unique_ptr<MappingWriter> write(const MappingShape& mapping) override {
    return make_remote_writer(destination_, mapping, schema_);
  }
  bool has_changes() const override { return destination_.has_written || inner_->has_changes(); }

 private:
  Destination destination_;
  Schema schema_;
};

class RemoteTarget final : public WrappedTarget {
 public:
  RemoteTarget(std::unique_ptr<GraphServer> server, std::unique_ptr<Target> state, RemoteOptions options)
      : WrappedTarget(std::move(state)), server_(std::move(server)), options_(std::move(options)) {}

  std::string server() const override { return server_->name(); }
  // The more edges are sorted together, the fewer vertices a batch touches.
  int edge_block_factor() const override { return server_->limits().locks_ends ? 16 : 1; }
  void tidy(const std::optional<Retention>& /*keep*/) override { inner_->tidy(Retention()); }

  void add_outside_labels(Schema& planned) override {
    const Schema known = schema();
    for (const std::string& label : options_.vertex_labels) {
      const auto id_type = server_->id_type(label);
      const VertexLabel* earlier = find_named(known.vertices, label);
      if (id_type && find_named(planned.vertices, label) == nullptr)
        planned.vertices.push_back({label, *id_type, {}, earlier != nullptr && earlier->made_by_edges});
      is_new_to_server_ = is_new_to_server_ && !id_type;
    }
  }

  std::vector<Problem> vet(const Schema& planned, const std::vector<MappingShape>& mappings,
                           bool is_reload) override {
    mappings_.clear();
    is_declared_ = false;
    std::vector<Problem> problems;
    const MappingStates states = mapping_states();
    if (is_new_to_server_ && !states.empty() && !is_reload)
      options_.note(
          fmt::format("{} has none of the vertices that {} says were loaded; --reload sends everything again",
                      server_->name(), printable(options_.state.string())));
    for (const MappingShape& mapping : mappings) {
      if (mapping.table != nullptr) continue;
      mappings_.push_back(for_server(mapping, planned));
      if (mapping.accumulates() && states.empty() && !is_new_to_server_)
        options_.note(
            fmt::format("{} is new, so the sums and lists of {} are added to any that the server has",
                        printable(options_.state.string()), quote(mapping.name)));
      if (!is_reload || !mapping.accumulates() || !states.contains(mapping.name) || is_new_to_server_)
        continue;
      problems.push_back(
          {.line = mapping.line,
           .what = fmt::format("reloading {} into a server would count its rows twice", quote(mapping.name)),
           .fix = "delete what it wrote, and load with a new --state"});
    }
    for (const std::string& doubt : server_->doubts(mappings_)) options_.note(doubt);
    std::ranges::copy(server_->vet(planned, mappings_), std::back_inserter(problems));
    return problems;
  }

  std::unique_ptr<TargetTransaction> begin(const Schema& planned,
                                           const std::optional<Reset>& reset) override {
    // Before the server has the labels, or a crash would leave them looking like someone else's.
    if (version() == 0) inner_->begin(planned, std::nullopt)->commit({});
    if (!ledger_) open_ledger();
    patiently([&] {
      ledger_->take_undo(version() + 1, [&](const std::string& saved) { server_->restore(saved); });
    });
    if (!std::exchange(is_declared_, true)) patiently([&] { server_->declare(planned, mappings_); });
    if (reset) remove_keyless_edges(*reset);
    return std::make_unique<RemoteTransaction>(
        inner_->begin(planned, reset),
        Destination{*server_, ledger_.get(), options_.stop, version() + 1, job_}, planned);
  }

 private:
  void patiently(const std::function<void()>& work) const {
    persevere(server_->limits().retry_seconds, options_.stop, [&](bool) { work(); });
  }

  void open_ledger() {
    ledger_ = std::make_unique<Ledger>(options_.state);
    job_ = ledger_->first_job(options_.job_file);
    ledger_->reopen_inputs(version() + 1);
    if (ledger_->has_undo(version() + 1))
      sleep_unless_stopped(server_->limits().linger_seconds, options_.stop);
    const std::string last = ledger_->exchange_server(server_->name());
    if (!last.empty() && last != server_->name())
      options_.note(fmt::format("{} was last used with {}, which is taken for the same server",
                                printable(options_.state.string()), last));
  }

  void remove_keyless_edges(const Reset& reset) {
    const Schema known = schema();
    for (const auto& [name, state] : mapping_states()) {
      const EdgeLabel* label = find_named(known.edges, state.label);
      if (!reset.mappings.contains(name) || !state.is_edges || label == nullptr || label->key) continue;
      patiently([&, range = serials_of(job_, name)] {
        server_->remove_serials(label->name, range.first, range.second);
      });
    }
  }

  std::unique_ptr<GraphServer> server_;
  RemoteOptions options_;
  std::unique_ptr<Ledger> ledger_;
  std::string job_;
  std::vector<ServerMapping> mappings_;
  bool is_declared_ = false;
  bool is_new_to_server_ = true;
};

}  // namespace

std::unique_ptr<Target> open_remote_target(std::unique_ptr<GraphServer> server, std::unique_ptr<Target> state,
                                           RemoteOptions options) {
  return std::make_unique<RemoteTarget>(std::move(server), std::move(state), std::move(options));
}

}  // namespace edgemill::remote
