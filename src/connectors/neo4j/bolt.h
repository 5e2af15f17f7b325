// A connection that speaks Bolt 5.0 to 5.4.
#pragma once

#include <optional>

#include "connectors/neo4j/packstream.h"
#include "core/network.h"

namespace edgemill::neo4j {

struct Answer {
  std::vector<std::string> columns;
  std::vector<Value> rows;  // each a list
  Value statistics;
  bool has_more = false;

  std::int64_t count(const char* statistic) const {
    const auto found = statistics.find(statistic);
    return found != statistics.end() && found->is_number_integer() ? found->get<std::int64_t>() : 0;
  }
};

// Throws UsageError.
ServerAddress parse_address(const std::string& url, const std::map<std::string, std::string>& client);

// For a label, a type or a property.
std::string escape(std::string_view name);

// Use it from one thread at a time. After a ServerFailure that is not `refused`, only destroy it.
class Bolt {
 public:
  // For a neo4j:// address, it is to the server that takes the database's writes. The address must outlive
  // it.
  static std::unique_ptr<Bolt> open(const ServerAddress& address, const std::stop_token& stop);
  Bolt(const ServerAddress& address, const std::string& host_and_port, const std::stop_token& stop);

  // One transaction, in one round trip. `parameters` is a packed map.
  Answer write(const std::string& cypher, std::string_view parameters = "\xA0");
  // Gives at most `rows` rows, and pull() the next. The server refuses a query that would write.
  Answer read(const std::string& cypher, const Value& parameters = Value::object(), std::int64_t rows = -1);
  Answer pull(std::int64_t rows);

 private:
  void queue(char tag, const std::vector<Value>& fields);
  void queue(std::string_view message);
  Answer run(const std::string& cypher, std::string_view parameters, const char* mode, std::int64_t rows);
  Message receive();
  // Sends what is queued, and gives the last reply's summary.
  Value exchange(Answer& answer);
  [[noreturn]] void fail(const Value& failure);

  const ServerAddress& address_;
  Socket socket_;
  Value routing_;
  std::string outgoing_;
  int awaited_ = 0;
  std::optional<std::size_t> columns_;  // of the running query, once it has named them
  bool is_resetting_ = false;
};

using BoltPool = ConnectionPool<Bolt>;

}  // namespace edgemill::neo4j
