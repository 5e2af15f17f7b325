#include "connectors/redis/key_ranges.h"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <utility>

namespace edgemill::redis {
namespace {

struct Shared {
  explicit Shared(Scan whole) : scan(std::move(whole)) {}

  Scan scan;
  std::atomic<bool> has_shifted = false;
};

// Whether they agree for as long as both last.
bool agree(std::string_view key, const KeyStart& start) {
  const auto [in_key, in_start] =
      std::ranges::mismatch(key, start.text, [&](unsigned char a, unsigned char b) {
        return a == b || (start.ignores_case && a < 0x80 && std::tolower(a) == std::tolower(b));
      });
  return in_key == key.end() || in_start == start.text.end();
}

// How many keys to ask for: as few as are likely to be needed, and then twice as many each time.
class Appetite {
 public:
  Appetite(const Scan& scan, const Settings& settings)
      : most_(settings.scan_count),
        count_(std::clamp<std::int64_t>(scan.likely_rows.value_or(most_), 1, most_)) {}
  std::int64_t next() { return std::exchange(count_, std::min(2 * count_, most_)); }

 private:
  std::int64_t most_;
  std::int64_t count_;
};

// The next SCAN goes out as soon as its cursor is known, and the fetch of the latest keys follows while the
// server scans. So the server always has one of the two to work on.
class NodeScan final : public KeyRange {
 public:
  NodeScan(std::shared_ptr<Shared> shared, Servers servers, std::string node, const std::string& pattern)
      : shared_(std::move(shared)),
        values_(std::move(servers), shared_->scan.wanted),
        appetite_(shared_->scan, values_.servers().settings()),
        node_(std::move(node)) {
    const Wanted& wanted = shared_->scan.wanted;
    if (pattern != "*") options_ = {"MATCH", pattern};
    // On older servers TYPE costs as much as MGET, which tells the type as well.
    if (wanted.is_hash || wanted.is_nothing())
      options_.insert(options_.end(), {"TYPE", wanted.is_hash ? "hash" : "string"});
  }

  bool read(Page& page) override {
    if (!link_) {
      link_ = values_.servers().connect(node_);
      ask_for_keys("0");
      link_->flush();
    }
    const bool has_keys_coming = std::exchange(is_scanning_, false);
    if (has_keys_coming) {
      link_->read(Reply::array);
      if (const std::string_view cursor = link_->read(Reply::string).text; cursor != "0")
        ask_for_keys(cursor);
    }
    link_->flush();
    Keys listed = has_keys_coming ? read_keys(*link_, link_->read()) : Keys();
    if (shared_->scan.wanted.is_nothing()) {
      for (const std::string& key : listed) page.add_row(key);
      return is_scanning_;
    }
    values_.request(*link_, listed);
    link_->flush();
    values_.receive(*link_, std::exchange(requested_, std::move(listed)), page);
    return is_scanning_ || !requested_.empty();
  }

 private:
  void ask_for_keys(std::string_view cursor) {
    link_->add({"SCAN", cursor, "COUNT", std::to_string(appetite_.next())}, options_);
    is_scanning_ = true;
  }

  std::shared_ptr<Shared> shared_;
  ValueReader values_;
  Appetite appetite_;
  std::string node_;
  std::vector<std::string> options_;
  std::unique_ptr<Connection> link_;
  bool is_scanning_ = false;
  Keys requested_;
};

void ask_set(Servers& servers, const std::string& set, std::string_view command, const Keys& arguments,
             const std::function<void(Connection&, const Reply&)>& take) {
  servers.run(
      std::array<std::string_view, 1>{set},
      [&](Connection& link, std::size_t) { link.add({command, set}, arguments); },
      [&](Connection& link, const Reply& reply, std::size_t) { take(link, reply); });
}

Keys members_at(Servers& servers, const std::string& set, std::int64_t first, std::int64_t last) {
  Keys members;
  ask_set(servers, set, "ZRANGE", {std::to_string(first), std::to_string(last)},
          [&](Connection& link, const Reply& reply) { members = read_keys(link, reply); });
  return members;
}

// A rank, and the member just before it.
struct Boundary {
  std::int64_t rank = 0;
  std::optional<std::string> after;
};

// A change to the set shifts its ranks. So each page starts with the last member of the page before, and the
// first range to find another there reads the whole set with ZSCAN, which misses nothing.
class RankRange final : public KeyRange {
 public:
  RankRange(std::shared_ptr<Shared> shared, Servers servers, Boundary from, Boundary to)
      : shared_(std::move(shared)),
        values_(std::move(servers), shared_->scan.wanted),
        appetite_(shared_->scan, values_.servers().settings()),
        at_(std::move(from)),
        end_(std::move(to)) {}

  bool read(Page& page) override {
    Keys members = cursor_ ? scan_members() : next_members();
    const KeyStart& start = shared_->scan.start;
    std::erase_if(members, [&](const std::string& key) { return !agree(key, start); });
    values_.fetch(members, page);
    return has_more_;
  }

 private:
  const std::string& set() const { return shared_->scan.table->sorted_set; }

  Keys next_members() {
    const std::int64_t first = std::max<std::int64_t>(at_.rank - 1, 0);
    const std::int64_t end = std::min(at_.rank + appetite_.next(), end_.rank);
    Keys members = members_at(values_.servers(), set(), first, end - 1);
    const bool joins_up = at_.rank == 0 || (!members.empty() && members.front() == at_.after);
    at_ = {end, members.empty() ? std::nullopt : std::optional(members.back())};
    has_more_ = std::ssize(members) == end - first && end < end_.rank;
    if (!joins_up || (!has_more_ && end_.rank != INT64_MAX && at_.after != end_.after)) {
      has_more_ = !shared_->has_shifted.exchange(true);
      cursor_ = "0";
    }
    return members;
  }

  Keys scan_members() {
    Keys members;
    ask_set(values_.servers(), set(), "ZSCAN", {*cursor_, "COUNT", std::to_string(appetite_.next())},
            [&](Connection& link, const Reply& reply) {
              link.require(reply, Reply::array);
              cursor_ = link.read(Reply::string).text;
              Keys with_scores = read_keys(link, link.read());
              for (std::size_t i = 0; i < with_scores.size(); i += 2)
                members.push_back(std::move(with_scores[i]));
            });
    has_more_ = cursor_ != "0";
    return members;
  }

  std::shared_ptr<Shared> shared_;
  ValueReader values_;
  Appetite appetite_;
  Boundary at_;
  Boundary end_;
  std::optional<std::string> cursor_;
  bool has_more_ = true;
};

std::vector<Boundary> divide_set(Servers& servers, const std::string& set) {
  constexpr std::int64_t least_members = 5000;
  constexpr std::int64_t most_ranges = 4;
  std::int64_t size = 0;
  ask_set(servers, set, "ZCARD", {},
          [&](Connection& link, const Reply& reply) { size = link.require(reply, Reply::integer).number; });
  const std::int64_t ranges = std::min(size / least_members, most_ranges);
  std::vector<Boundary> boundaries(1);
  for (std::int64_t i = 1; i < ranges; ++i) {
    const std::int64_t rank = size * i / ranges;
    for (std::string& member : members_at(servers, set, rank - 1, rank - 1))
      boundaries.push_back({rank, std::move(member)});
  }
  boundaries.push_back({INT64_MAX});
  return boundaries;
}

}  // namespace

Keys read_keys(Connection& link, const Reply& start) {
  Keys keys;
  for (std::int64_t left = link.require(start, Reply::array).number; left > 0; --left)
    keys.emplace_back(link.read(Reply::string).text);
  return keys;
}

std::optional<std::string> key_pattern(const Table& table, const KeyStart& start) {
  if (!agree(table.prefix, start)) return std::nullopt;
  std::string pattern;
  for (std::size_t i = 0; i < std::max(table.prefix.size(), start.text.size()); ++i) {
    const bool is_own = i < table.prefix.size();
    const char c = is_own ? table.prefix[i] : start.text[i];
    if (!is_own && start.ignores_case && (c | 0x20) >= 'a' && (c | 0x20) <= 'z') {
      pattern += {'[', static_cast<char>(c | 0x20), static_cast<char>(c & ~0x20), ']'};
    } else {
      pattern.append(std::string_view("*?[]\\").find(c) != std::string_view::npos ? "\\" : "").push_back(c);
    }
  }
  return pattern + '*';
}

std::vector<std::unique_ptr<KeyRange>> split_table(Servers& servers, const Scan& scan,
                                                   const std::stop_token& stop) {
  const auto shared = std::make_shared<Shared>(scan);
  std::vector<std::unique_ptr<KeyRange>> ranges;
  if (scan.table->key.format == Format::zset) {
    const std::vector<Boundary> boundaries = divide_set(servers, scan.table->sorted_set);
    for (std::size_t i = 1; i < boundaries.size(); ++i)
      ranges.push_back(
          std::make_unique<RankRange>(shared, servers.fork(stop), boundaries[i - 1], boundaries[i]));
  } else if (const auto pattern = key_pattern(*scan.table, scan.start)) {
    for (const std::string& node : servers.primaries())
      ranges.push_back(std::make_unique<NodeScan>(shared, servers.fork(stop), node, *pattern));
  }
  return ranges;
}

void keep_members(Servers& servers, const Table& table, Keys& keys) {
  std::erase_if(keys, [&](const std::string& key) { return !key.starts_with(table.prefix); });
  if (table.key.format != Format::zset) return;
  Keys members;
  servers.run(
      std::vector<std::string_view>(keys.size(), table.sorted_set),
      [&](Connection& link, std::size_t i) { link.add({"ZSCORE", table.sorted_set, keys[i]}); },
      [&](Connection& link, const Reply& reply, std::size_t i) {
        if (reply.kind == Reply::nil) return;
        link.require(reply, Reply::string);
        members.push_back(keys[i]);
      });
  keys = std::move(members);
}

}  // namespace edgemill::redis
