// What must be on our disk before a server is sent it, so that a load that was killed can be finished.
#pragma once

#include <mutex>

#include "store/database.h"

namespace edgemill::remote {

// Only save_undo() may be called from several threads.
class Ledger {
 public:
  explicit Ledger(const std::filesystem::path& state);

  // The server that the state was last used with; empty at first.
  std::string exchange_server(const std::string& name);
  // The job file that the state was first used with. It stays when both are moved.
  std::string first_job(const std::string& file);
  void transact(const std::function<void()>& work) { database_.transact("BEGIN IMMEDIATE", work); }

  // A number that stays the same until an input of that name starts again after a commit.
  std::int64_t generation(const std::string& mapping, const std::string& input, bool is_start,
                          std::int64_t version);

  // Call it as a version begins. What an earlier try at that version started was never committed.
  void reopen_inputs(std::int64_t version);

  // A turn is one whole read of a source. These return its number, and how often it has now met the identity.
  std::int64_t begin_turn();
  std::int64_t meet(const std::string& mapping, const std::string& label, const std::string& identity,
                    std::int64_t turn);
  // Keeps from deletion all the identities that start so.
  void spare(const std::string& mapping, const std::string& prefix, std::int64_t turn);
  // Some of those that the turn did not meet. Any that another mapping has are only forgotten.
  std::vector<std::string> find_gone(const std::string& mapping, std::int64_t turn, bool is_first);
  void forget(const std::string& mapping, const std::vector<std::string>& identities);

  void save_undo(std::int64_t version, const std::string& saved);
  bool has_undo(std::int64_t version);
  // Shows those of that version, the latest first, and then forgets all.
  void take_undo(std::int64_t version, const std::function<void(const std::string&)>& each);

 private:
  store::Database database_;
  std::mutex mutex_;
};

}  // namespace edgemill::remote
