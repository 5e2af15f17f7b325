// Whatever a server answers, the client gives rows or one of our errors.
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <ranges>
#include <thread>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "connectors/neo4j/bolt.h"
#include "formats/sampled_types.h"
#include "fuzz/fuzzer.h"

namespace edgemill::test {
namespace {

using neo4j::Value;

// Ends each message of an input. PackStream has no such marker.
constexpr char end_of_message = '\xEF';

class ScriptedServer {
 public:
  ScriptedServer() : listener_(socket(AF_INET, SOCK_STREAM, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_TRUE(bind(listener_, generic, size) == 0 && listen(listener_, 1) == 0 &&
                getsockname(listener_, generic, &size) == 0);
    // Not neo4j://, whose routing table could send the client elsewhere.
    url = fmt::format("bolt://127.0.0.1:{}", ntohs(address.sin_port));
  }
  ScriptedServer(const ScriptedServer&) = delete;
  ScriptedServer& operator=(const ScriptedServer&) = delete;
  ~ScriptedServer() { close(listener_); }

  // Says all of it to one client, and waits for that to leave.
  void answer(const std::string& messages) const {
    std::string said("\0\0\4\5", 4);
    for (const auto message : std::views::split(messages, end_of_message)) {
      const std::size_t size = std::min<std::size_t>(message.size(), 0xFFFF);
      said.append({static_cast<char>(size >> 8), static_cast<char>(size)})
          .append(message.data(), size)
          .append(2, '\0');
    }
    const int client = accept(listener_, nullptr, nullptr);
    send(client, said.data(), said.size(), MSG_NOSIGNAL);
    shutdown(client, SHUT_WR);
    for (std::array<char, 4096> ignored; recv(client, ignored.data(), ignored.size(), 0) > 0;) continue;
    close(client);
  }

  std::string url;

 private:
  int listener_;
};

std::string bolt_message(char tag, const Value& field) {
  neo4j::Packer packer;
  packer.structure(tag, 1);
  packer.value(field);
  return packer.bytes + end_of_message;
}

std::string record_of_structure(char tag, const Value& fields) {
  neo4j::Packer packer;
  packer.structure('\x71', 1);
  packer.list(1);
  packer.structure(tag, static_cast<int>(fields.size()));
  for (const Value& field : fields) packer.value(field);
  return packer.bytes + end_of_message;
}

TEST(Fuzz, Bolt) {
  const auto success = [](const char* json) { return bolt_message('\x70', Value::parse(json)); };
  const std::string welcome = success(R"({"server":"Neo4j/5"})") + success("{}");
  const std::string columns = success(R"({"fields":["a"]})");
  const std::string summary = success(R"({"has_more":false,"stats":{"nodes-created":3}})");
  std::vector<std::string> seeds = {
      welcome + columns +
          bolt_message(
              '\x71',
              Value::parse(
                  R"([[null,true,-17,70000,9007199254740993,1.5,"a text of over 16 bytes",{"k":[]}]])")) +
          summary,
      welcome +
          bolt_message('\x7F',
                       Value::parse(R"({"code":"Neo.ClientError.Statement.TypeError","message":"no"})")) +
          "\xB0\x7E" + end_of_message + success("{}")};
  // The columns are named before the query, or again after its rows.
  const std::string row_of_one = bolt_message('\x71', Value::array({1}));
  seeds.push_back(success("{}") + columns + success("{}") + row_of_one + summary);
  seeds.push_back(welcome + columns + row_of_one + success(R"({"fields":[]})"));
  for (const auto& [tags, fields] : std::vector<std::pair<std::string, const char*>>{
           {"N", R"([1,["L"],{"p":1},"4:x:1"])"},
           {"R", R"([1,2,3,"T",{"p":"q"},"5","4","4"])"},
           {"r", R"([1,"T",{}])"},
           {"P", "[[],[],[]]"},
           {"DdIitTE", "[5000000000,5000000000,5000000000,5000000000]"},
           {"XY", "[4326,1.5,2.5,3.5]"}}) {
    for (const char tag : tags)
      seeds.push_back(
          fmt::format("{}{}{}{}", welcome, columns, record_of_structure(tag, Value::parse(fields)), summary));
  }
  const ScriptedServer server;
  const ServerAddress address = neo4j::parse_address(server.url, {{"password", "none"}});
  fuzz(seeds, Bytes::binary, 3000, [&](const std::string& input) {
    const std::jthread answering([&] { server.answer(input); });
    const neo4j::Answer answer = neo4j::Bolt::open(address, {})->read("RETURN 1");
    answer.count("nodes-created");
    SampledTypes types;
    for (const Value& row : answer.rows) {
      EXPECT_EQ(row.size(), answer.columns.size());
      types.add({{"row", row}});
      EXPECT_TRUE(Value::accept(json_of(row)));
    }
    types.columns();
  });
}

}  // namespace
}  // namespace edgemill::test
