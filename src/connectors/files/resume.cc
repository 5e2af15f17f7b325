#include "connectors/files/resume.h"

#include <algorithm>
#include <set>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <fmt/format.h>

#include "connectors/files/file_names.h"
#include "connectors/files/unpacker.h"
#include "core/arrow_status.h"

namespace edgemill {
namespace {

using Known = Positions::value_type;

bool is_pipe_name(const std::string& name) { return name.starts_with("-#"); }

// A last row that had no line break, and has since been continued, is no longer the row that was loaded.
bool continues_last_row(const HashingInput& input, const ListedFile& file, const Position& position) {
  if (!position.is_whole || position.bytes == file.bytes || is_packed_name(file.name)) return false;
  // From two bytes back, for UTF-16.
  const std::int64_t start = std::max<std::int64_t>(position.bytes - 2, 0);
  const std::string around =
      require(input.file()->ReadAt(start, position.bytes + 1 - start), file.shown)->ToString();
  const std::size_t found = around.find_last_of("\r\n");
  return found == std::string::npos || (found + 2 < around.size() && around[found + 1] != '\0');
}

// The longest of the candidates that the file starts with, or null.
const Known* find_prefix(const ListedFile& file, std::vector<const Known*> candidates) {
  std::erase_if(candidates, [&](const Known* known) { return known->second.bytes > file.bytes; });
  if (candidates.empty()) return nullptr;
  std::ranges::sort(candidates, {},
                    [](const Known* known) { return std::pair(known->second.bytes, known->second.rows); });
  HashingInput input(open_file(file), file.shown, file.bytes);
  const Known* best = nullptr;
  for (const Known* known : candidates) {
    input.hash_up_to(known->second.bytes);
    if (input.position().hash == known->second.hash && !continues_last_row(input, file, known->second))
      best = known;
  }
  return best;
}

// A file that was compressed after it was loaded, as rotated logs are.
const Known* find_unpacked_prefix(const ListedFile& file, std::vector<const Known*> candidates) {
  std::erase_if(candidates, [&](const Known* known) {
    return known->first != file.name && (is_packed_name(known->first) || is_pipe_name(known->first));
  });
  if (candidates.empty() || !is_packed_name(file.name) || !file.is_settled) return nullptr;
  std::ranges::sort(candidates, {}, [](const Known* known) { return known->second.bytes; });
  Unpacker unpacker(file, FileFormat::csv);
  const ByteStream bytes = unpacker.next()->bytes;
  RunningHash hash;
  std::string buffer(64 << 10, '\0');
  std::int64_t offset = 0;
  const Known* best = nullptr;
  for (const Known* known : candidates) {
    while (offset < known->second.bytes) {
      const std::size_t count =
          bytes->read(std::span(buffer).first(std::min(std::ssize(buffer), known->second.bytes - offset)));
      if (count == 0) return best;
      hash.add(std::span(buffer).first(count));
      offset += static_cast<std::int64_t>(count);
    }
    if (hash.text() == known->second.hash) best = known;
  }
  return best;
}

// A stream that starts as a longer one did is that one again, unless it ends first. Even then it is, if all
// of it can be compared.
void compare_heads(Unread& unread, const ListedFile& pipe, const std::vector<const Known*>& earlier) {
  const std::string head = read_head(pipe, pipe.bytes);
  for (const Known* known : earlier) {
    if (known->second.bytes <= pipe.bytes || known->second.head.empty() ||
        !known->second.head.starts_with(head))
      continue;
    unread.is_doubtful = !pipe.has_ended;
    unread.is_done =
        unread.is_done || (known->second.is_whole && std::ssize(head) == pipe.bytes && head.ends_with('\n'));
  }
}

void resume(Unread& unread, const ListedFile& file, const Position& position) {
  unread.from = position;
  unread.skip = position.rows;
  unread.is_done = position.is_whole && position.bytes == file.bytes;
}

}  // namespace

std::string read_head(const ListedFile& file, std::int64_t bytes) {
  constexpr std::int64_t head_bytes = 4096;
  return require(open_file(file)->ReadAt(0, std::min(bytes, head_bytes)), file.shown)->ToString();
}

std::vector<Unread> match_frame(const std::vector<const ListedFile*>& files, const Positions& known) {
  const auto frame_of = [](const std::string& name) {
    return std::filesystem::path(name).parent_path().filename();
  };
  Positions own = known;
  std::erase_if(own,
                [&](const Known& entry) { return frame_of(entry.first) != frame_of(files.at(0)->name); });
  std::vector<Unread> found = match_positions(files, {}, own);
  // The same rows may be cut into other files this time.
  if (!own.empty() && std::ranges::all_of(own, [](const Known& entry) { return entry.second.is_whole; })) {
    for (Unread& unread : found)
      unread = {.name = unread.name,
                .from = own.contains(unread.name) ? own[unread.name] : Position{.is_whole = true},
                .is_done = true};
  }
  return found;
}

std::vector<Unread> match_positions(const std::vector<const ListedFile*>& wanted,
                                    const std::vector<ListedFile>& all, const Positions& known) {
  std::set<std::string_view> in_place;
  for (const ListedFile& file : all) in_place.insert(file.name);
  std::vector<Unread> found;
  std::vector<std::size_t> unknown;
  for (const ListedFile* file : wanted) {
    Unread& unread = found.emplace_back(nullptr, file->name);
    const auto own = file->is_pipe ? known.end() : known.find(file->name);
    if (own != known.end() && (own->second.bytes == 0 || find_prefix(*file, {&*own}) != nullptr)) {
      resume(unread, *file, own->second);
      continue;
    }
    unread.has_changed = own != known.end() && own->second.rows > 0;
    in_place.erase(file->name);
    unknown.push_back(found.size() - 1);
  }

  // A copy is whole. A file that was renamed, or a stream that is sent again, may also have grown.
  std::multimap<std::int64_t, const Known*> copied;
  std::vector<const Known*> moved;
  for (const Known& entry : known) {
    if (entry.second.rows == 0) continue;
    if (!in_place.contains(entry.first)) moved.push_back(&entry);
    if (entry.second.is_whole) copied.emplace(entry.second.bytes, &entry);
  }
  std::set<std::string> claimed;
  std::size_t pipes = std::ranges::count_if(known, is_pipe_name, &Known::first);
  for (const std::size_t i : unknown) {
    const ListedFile& file = *wanted[i];
    std::vector<const Known*> candidates = moved;
    // A file that was rewritten is read again, even if it now equals another.
    for (auto [copy, end] = copied.equal_range(file.bytes); copy != end && !found[i].has_changed; ++copy)
      candidates.push_back(copy->second);
    const Known* match = find_prefix(file, candidates);
    const bool is_as_stored = match != nullptr;
    if (!is_as_stored) match = find_unpacked_prefix(file, moved);
    if (file.is_pipe) {
      found[i].name =
          match != nullptr && is_pipe_name(match->first) ? match->first : fmt::format("-#{}", ++pipes);
      if (match == nullptr) compare_heads(found[i], file, moved);
    }
    if (match == nullptr) continue;
    resume(found[i], file, match->second);
    found[i].is_done = found[i].is_done && is_as_stored;
    found[i].has_changed = false;
    claimed.insert(match->first);
  }
  // What had its name has moved elsewhere, as when a log is rotated, so this is a new file.
  for (Unread& unread : found) unread.has_changed = unread.has_changed && !claimed.contains(unread.name);
  return found;
}

}  // namespace edgemill
