#include "connectors/redis/values.h"

#include <algorithm>
#include <utility>

namespace edgemill::redis {
namespace {

bool is_other_type(const Reply& reply) {
  return reply.kind == Reply::error && reply.text.starts_with("WRONGTYPE");
}

}  // namespace

Wanted::Wanted(const Table& table, const std::vector<int>& fields)
    : is_hash(table.value.format == Format::hash) {
  for (const int index : fields) {
    const Field& field = table.fields[index];
    if (!is_hash) {
      is_whole = is_whole || field.origin == Origin::value_field || field.origin == Origin::value_text ||
                 field.origin == Origin::value_length || field.origin == Origin::value_corrupt;
    } else if (field.origin == Origin::value_field &&
               std::ranges::count(hash_fields, field.path.at(0)) == 0) {
      hash_fields.push_back(field.path[0]);
    }
  }
}

void ValueReader::add_command(Connection& link, std::string_view key) const {
  const char* command = !wanted_.is_hash       ? "GET"
                        : wanted_.is_whole     ? "HGETALL"
                        : wanted_.is_nothing() ? "HLEN"
                                               : "HMGET";
  link.add({command, key}, wanted_.hash_fields);
}

bool ValueReader::take_reply(Connection& link, const Reply& reply, std::string_view key, Page& page) const {
  if (reply.kind == Reply::nil || is_other_type(reply)) return true;
  if (!wanted_.is_hash) {
    page.add_row(key);
    page.add_cell(link.require(reply, Reply::string).text);
    return true;
  }
  const std::int64_t count = link.require(reply, wanted_.is_nothing() ? Reply::integer : Reply::array).number;
  if (wanted_.hash_fields.empty()) {
    if (count > 0) page.add_row(key);
    for (std::int64_t i = 0; wanted_.is_whole && i < count; ++i) page.add_cell(link.read(Reply::string).text);
    return true;
  }
  bool exists = false;
  for (const std::string& name : wanted_.hash_fields) {
    const Reply value = link.read();
    if (value.kind == Reply::nil) continue;
    if (!std::exchange(exists, true)) page.add_row(key);
    page.add_cell(name);
    page.add_cell(link.require(value, Reply::string).text);
  }
  return exists;
}

void ValueReader::request(Connection& link, const Keys& keys) const {
  const std::size_t step = uses_mget() ? servers_.settings().keys_per_fetch : 1;
  for (std::size_t i = 0; i < keys.size(); i += step) {
    uses_mget() ? link.add({"MGET"}, std::span(keys).subspan(i, std::min(step, keys.size() - i)))
                : add_command(link, keys[i]);
  }
}

void ValueReader::receive(Connection& link, const Keys& keys, Page& page) {
  Views elsewhere;
  Views doubtful;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (uses_mget() && i % servers_.settings().keys_per_fetch == 0) link.read(Reply::array);
    const Reply reply = link.read();
    if (is_redirection(reply)) {
      elsewhere.emplace_back(keys[i]);
    } else if (!take_reply(link, reply, keys[i], page)) {
      doubtful.emplace_back(keys[i]);
    }
  }
  fetch_each(elsewhere, std::move(doubtful), page);
}

void ValueReader::fetch_each(const Views& keys, Views doubtful, Page& page) {
  servers_.run(
      keys, [&](Connection& link, std::size_t i) { add_command(link, keys[i]); },
      [&](Connection& link, const Reply& reply, std::size_t i) {
        if (!take_reply(link, reply, keys[i], page)) doubtful.push_back(keys[i]);
      });
  servers_.run(
      doubtful, [&](Connection& link, std::size_t i) { link.add({"HLEN", doubtful[i]}); },
      [&](Connection& link, const Reply& reply, std::size_t i) {
        if (!is_other_type(reply) && link.require(reply, Reply::integer).number > 0)
          page.add_row(doubtful[i]);
      });
}

void ValueReader::fetch(const Keys& keys, Page& page) {
  if (!uses_mget()) return fetch_each({keys.begin(), keys.end()}, {}, page);
  Connection& link = servers_.connection(servers_.primaries()[0]);
  request(link, keys);
  link.flush();
  receive(link, keys, page);
}

}  // namespace edgemill::redis
