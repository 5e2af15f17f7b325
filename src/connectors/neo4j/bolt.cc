#include "connectors/neo4j/bolt.h"

#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "edgemill/version.h"

namespace edgemill::neo4j {
namespace {

using namespace std::string_view_literals;

namespace tag {
constexpr char hello = 0x01, reset = 0x0F, run = 0x10, pull = 0x3F, route = 0x66, logon = 0x6A,
               success = 0x70, record = 0x71, failure = 0x7F;
}

Tls tls_of(const std::string& scheme) {
  return scheme.ends_with("+s") ? Tls::verified : scheme.ends_with("+ssc") ? Tls::unverified : Tls::off;
}

std::string seed_of(const ServerAddress& address) {
  return address.host + ':' + (address.port.empty() ? "7687" : address.port);
}

Value with_database(const ServerAddress& address, Value extra) {
  if (const std::string name = address.get("database", address.path); !name.empty()) extra["db"] = name;
  return extra;
}

Value credentials(const ServerAddress& address) {
  if (const std::string token = address.get("token"); !token.empty())
    return {{"scheme", address.get("auth", "bearer")}, {"principal", ""}, {"credentials", token}};
  if (address.get("password").empty()) return {{"scheme", "none"}};
  const char* user = std::getenv("NEO4J_USERNAME");
  return {{"scheme", "basic"},
          {"principal", address.get("user", user != nullptr ? user : "neo4j")},
          {"credentials", address.get("password")}};
}

bool is_well_formed(const Message& reply, std::optional<std::size_t> columns) {
  const Value& field = reply.field;
  if (reply.tag == tag::record) return field.is_array() && field.size() == columns;
  if (reply.tag != tag::success && reply.tag != tag::failure) return true;
  if (!field.is_object() || (columns && field.contains("fields"))) return false;
  const Value names = field.value("fields", Value::array());
  return names.is_array() && std::ranges::all_of(names, &Value::is_string) &&
         field.value("code", Value("")).is_string() && field.value("message", Value("")).is_string();
}

}  // namespace

ServerAddress parse_address(const std::string& url, const std::map<std::string, std::string>& client) {
  return {url,
          client,
          {"database", "token", "auth", "writers", "batch", "id_property", "variable", "json_columns"},
          "NEO4J_PASSWORD"};
}

// The server replaces Unicode escapes before it looks for the closing backtick, so no backslash is left bare.
std::string escape(std::string_view name) {
  std::string out = "`";
  for (const char c : name) out += c == '`' ? "``"sv : c == '\\' ? "\\u005C"sv : std::string_view(&c, 1);
  return out + '`';
}

std::unique_ptr<Bolt> Bolt::open(const ServerAddress& address, const std::stop_token& stop) {
  auto seed = std::make_unique<Bolt>(address, seed_of(address), stop);
  if (seed->routing_.is_null()) return seed;
  seed->queue(tag::route, {seed->routing_, Value::array(), with_database(address, Value::object())});
  Answer nothing;
  Value table = seed->exchange(nothing);
  std::set<std::string> members;
  std::string writer;
  for (Value& group : table["rt"]["servers"]) {
    for (const Value& member : group["addresses"]) {
      members.insert(member.get<std::string>());
      if (group["role"] == "WRITE") writer = member;
    }
  }
  if (writer.empty()) address.fail(ServerFailure::passing, "no server takes the database's writes");
  // A lone server is the one that we have reached, whatever address it advertises.
  return members.size() == 1 || writer == seed_of(address) ? std::move(seed)
                                                           : std::make_unique<Bolt>(address, writer, stop);
}

Bolt::Bolt(const ServerAddress& address, const std::string& host_and_port, const std::stop_token& stop)
    : address_(address), socket_(address, host_and_port, tls_of(address.scheme), stop) {
  std::string agreed;
  try {
    socket_.send(std::string("\x60\x60\xB0\x17\x00\x04\x04\x05"sv).append(12, '\0'));
    socket_.receive(agreed, 4);
  } catch (const ServerFailure& failure) {
    address.fail(ServerFailure::passing, failure.problems()[0].what,
                 "if the server requires TLS, add +s to the URL's scheme");
  }
  if (agreed[3] != 5) {
    address.fail(ServerFailure::fatal,
                 agreed == "HTTP" ? "this port speaks HTTP, not Bolt" : "the server does not speak Bolt 5",
                 "use the Bolt port, usually 7687, of Neo4j 5 or later");
  }
  const std::string agent = fmt::format("edgemill/{}", version());
  Value hello = {{"user_agent", agent}, {"bolt_agent", {{"product", agent}}}};
  if (address.scheme.starts_with("neo4j")) hello["routing"] = routing_ = {{"address", seed_of(address)}};
  const bool has_logon = agreed[2] >= 1;
  if (!has_logon) hello.update(credentials(address));
  queue(tag::hello, {hello});
  if (has_logon) queue(tag::logon, {credentials(address)});
  Answer nothing;
  exchange(nothing);
}

void Bolt::queue(std::string_view message) {
  for (std::size_t size = 1; size > 0; message.remove_prefix(size)) {
    size = std::min<std::size_t>(message.size(), 0xFFFF);
    outgoing_.append({static_cast<char>(size >> 8), static_cast<char>(size)}).append(message.substr(0, size));
  }
  ++awaited_;
}

void Bolt::queue(char tag, const std::vector<Value>& fields) {
  Packer message;
  message.structure(tag, static_cast<int>(fields.size()));
  for (const Value& field : fields) message.value(field);
  queue(message.bytes);
}

Message Bolt::receive() {
  constexpr std::size_t most_bytes = std::size_t{1} << 30;
  std::string message;
  // An empty chunk ends a message, or else only keeps the connection alive.
  for (std::size_t size = 1; size > 0 || message.empty();) {
    std::string header;
    socket_.receive(header, 2);
    size = static_cast<unsigned char>(header[0]) << 8 | static_cast<unsigned char>(header[1]);
    socket_.receive(message, size);
    if (message.size() > most_bytes) address_.fail(ServerFailure::fatal, "a row has over 1 GiB");
  }
  try {
    if (Message reply = unpack(message); is_well_formed(reply, columns_)) return reply;
    throw std::out_of_range("a reply of the wrong shape");
  } catch (const std::out_of_range&) {
    address_.fail(ServerFailure::fatal, "the server's reply is not Bolt");
  }
}

Value Bolt::exchange(Answer& answer) {
  socket_.send(std::exchange(outgoing_, ""));
  Value summary;
  while (awaited_ > 0) {
    auto [kind, field] = receive();
    if (kind == tag::record) {
      answer.rows.push_back(std::move(field));
      continue;
    }
    --awaited_;
    if (kind == tag::failure) fail(field);
    if (kind != tag::success) continue;
    if (field.contains("fields")) columns_ = (answer.columns = field["fields"]).size();
    answer.statistics = field["stats"];
    answer.has_more = field["has_more"] == true;
    summary = std::move(field);
  }
  return summary;
}

void Bolt::fail(const Value& failure) {
  static const RE2 passing(
      R"(Neo\.TransientError\..*|.*\.(NotALeader|ForbiddenOnReadOnlyDatabase|AuthorizationExpired))");
  static const RE2 over_data(
      R"(.*\.(ConstraintValidationFailed|ConstraintViolation|TypeError|ArithmeticError|ArgumentError|SemanticError|MemoryPoolOutOfMemoryError))");
  // A shutdown ends transactions so, perhaps as they commit.
  static const RE2 cut_short(
      R"(.*\.(Terminated|LockClientStopped|TransactionCommitFailed|TransactionStartFailed|DatabaseUnavailable))");
  const std::string code = failure.value("code", "");
  std::string message = failure.value("message", code);
  if (message.empty()) message = "the server failed, and gave no reason";
  const bool is_over_data =
      RE2::FullMatch(code, over_data) || message.find("too large to index") != std::string::npos;
  if (is_over_data && !std::exchange(is_resetting_, true)) {
    // The reset would overtake the requests that are still to be ignored.
    Answer nothing;
    exchange(nothing);
    queue(tag::reset, {});
    exchange(nothing);
    is_resetting_ = false;
    address_.fail(ServerFailure::refused, message);
  }
  const bool is_login = code.find(".Security.") != std::string::npos;
  address_.fail(
      RE2::FullMatch(code, cut_short) ? ServerFailure::lost
      : RE2::FullMatch(code, passing) ? ServerFailure::passing
                                      : ServerFailure::fatal,
      message,
      is_login ? "check the user; a password comes from NEO4J_PASSWORD or client: {password: ...}" : "");
}

Answer Bolt::run(const std::string& cypher, std::string_view parameters, const char* mode,
                 std::int64_t rows) {
  Packer message;
  message.structure(tag::run, 3);
  message.text(cypher);
  message.bytes += parameters;
  message.value(with_database(address_, {{"mode", mode}}));
  queue(message.bytes);
  columns_.reset();
  return pull(rows);
}

Answer Bolt::write(const std::string& cypher, std::string_view parameters) {
  return run(cypher, parameters, "w", -1);
}

Answer Bolt::read(const std::string& cypher, const Value& parameters, std::int64_t rows) {
  Packer packed;
  packed.value(parameters);
  return run(cypher, packed.bytes, "r", rows);
}

Answer Bolt::pull(std::int64_t rows) {
  queue(tag::pull, {Value{{"n", rows}}});
  Answer answer;
  exchange(answer);
  return answer;
}

}  // namespace edgemill::neo4j
