// Rows into the tables of one database, all in one transaction.
#pragma once

#include "connectors/sql/connection.h"
#include "core/target.h"

namespace edgemill::sql {

class Output {
 public:
  Output(Address address, const std::stop_token& stop);

  // Creates the table if there is none. The writer must not outlive this.
  std::unique_ptr<MappingWriter> write(const MappingShape& mapping);
  Connection& connection() { return *connection_; }
  void commit() { connection_->commit(); }

 private:
  Address address_;
  std::unique_ptr<Connection> connection_;
  std::stop_callback<std::function<void()>> on_stop_;
};

// Throws UsageError where the rows cannot go into the table as it is. It changes nothing.
void check_output(const Address& address, const MappingShape& mapping);

}  // namespace edgemill::sql
