// The standing traversals of one load: the job's, and those that the graph has from other jobs.
#pragma once

#include <list>
#include <map>

#include "standing/keeper.h"

namespace edgemill::standing {

class StandingTraversals {
 public:
  using Stored = std::map<std::string, store::StandingInfo>;

  // Tells `on_mistake` what is wrong. Options are checked against the schema only if there is one.
  StandingTraversals(const Job& job, const Stored& stored, const Schema* schema, const std::stop_token& stop,
                     const std::function<void(Problem)>& on_mistake);

  // Whether the job adds, edits or removes any.
  bool differ_from(const Stored& stored) const;
  // Brings every answer in the stage up to date. `apply` gets a traversal's name and its edits.
  void update(store::Stage& stage, Ranks* ranks,
              const std::function<void(const std::string&, const GraphEdits&)>& apply);
  void close();
  // What the user should know about the answers in that version.
  std::vector<std::string> notes(const store::Snapshot& snapshot) const;

 private:
  struct Entry {
    TraversalSpec spec;
    std::unique_ptr<Keeper> keeper;
    store::StandingInfo info;
  };

  void add(TraversalSpec spec, const std::filesystem::path& folder, const Schema* schema);

  std::list<Entry> entries_;  // programs that may edit the graph, then other programs, then algorithms
};

}  // namespace edgemill::standing
