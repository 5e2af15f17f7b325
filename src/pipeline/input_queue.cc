#include "pipeline/input_queue.h"

#include <fmt/format.h>

#include "core/hash_column.h"
#include "core/names.h"
#include "core/threads.h"

namespace edgemill::pipeline {

std::vector<std::uint64_t> hash_values(const Rows& rows) {
  std::vector<std::uint64_t> hashes(rows.count);
  for (const auto& column : rows.columns) hash_column(*column, hashes);
  for (const RowFault& fault : rows.faults) hashes[fault.row] = 1;
  return hashes;
}

std::uint64_t add_hashes(std::uint64_t total, std::span<const std::uint64_t> rows) {
  for (const std::uint64_t row : rows) total = total * 0x9E3779B97F4A7C15 + row;
  return total;
}

InputQueue::InputQueue(const MappingPlan& plan, Positions known, const LoadOptions& options,
                       Findings& findings)
    : plan_(plan),
      findings_(findings),
      request_{plan.request.columns, options.block_bytes, options.follow && plan.shape.mode != Mode::mirror},
      stop_(options.stop),
      known_(std::move(known)) {}

void InputQueue::refresh() {
  is_waiting_ = false;
  if (plan_.shape.mode == Mode::mirror) return refresh_mirror();
  for (const auto& input : moving_) known_[input->unread.name] = position_of(*input);
  const auto stirred = find_stirred();
  if (stirred.empty()) return;
  std::set<std::string> renamed;
  for (Unread& unread : plan_.source->find_unread(stirred, known_)) {
    const Split& split = *unread.split;
    if (unread.is_doubtful) continue;
    if (request_.follows && !split.is_settled() && (unread.has_changed || !split.can_grow())) {
      is_waiting_ = true;
      continue;
    }
    stamps_[split.name()] = split.stamp();
    const auto known = known_.find(unread.name);
    if (unread.from.bytes > 0 && unread.name == split.name() &&
        (known == known_.end() || known->second != unread.from))
      renamed.insert(unread.from.hash);
    queue(std::move(unread));
  }
  if (!renamed.empty()) free_old_names(renamed);
}

// So that a later file of such a name is new, and not a change to the one that had it.
void InputQueue::free_old_names(const std::set<std::string>& hashes) {
  std::set<std::string> present;
  for (const auto& split : plan_.source->splits()) present.insert(split->name());
  for (auto& [name, position] : known_) {
    if (hashes.contains(position.hash) && !present.contains(name)) position = unsaved_[name] = {};
  }
}

// The splits that differ from when they were last seen. One that has only grown under its reader is queued.
std::vector<std::shared_ptr<Split>> InputQueue::find_stirred() {
  std::vector<std::shared_ptr<Split>> stirred;
  for (auto& split : plan_.source->splits()) {
    const auto seen = stamps_.find(split->name());
    if (seen != stamps_.end() && seen->second == split->stamp()) continue;
    const auto tail = std::ranges::find(tails_, split->name(),
                                        [](const auto& input) { return input->unread.split->name(); });
    if (tail != tails_.end()) {
      const std::shared_ptr<Input> input = std::move(*tail);
      tails_.erase(tail);
      if (input->reader->extend(*split)) {
        stamps_[split->name()] = split->stamp();
        input->unread.split = split;
        queue_.push_back(input);
        continue;
      }
    }
    stirred.push_back(std::move(split));
  }
  return stirred;
}

void InputQueue::refresh_mirror() {
  const auto splits = plan_.source->splits();
  std::map<std::string, std::string> stamps;
  for (const auto& split : splits) stamps[split->name()] = split->stamp();
  if (has_refreshed_ && stamps == stamps_) return;
  // A file that is being replaced may be absent for a moment.
  if (has_refreshed_ && splits.empty()) return;
  is_waiting_ = has_refreshed_ && !std::ranges::all_of(splits, &Split::is_settled);
  if (is_waiting_) return;
  has_refreshed_ = is_mirror_turn_ = true;
  stamps_ = std::move(stamps);
  for (const auto& split : splits) queue_.push_back(std::make_shared<Input>(Unread{split, split->name()}));
}

// A position's bytes run past its rows, so mending the row at which a load stopped changes their hash.
bool InputQueue::starts_with(const Split& split, const Position& position) const {
  if (position.is_whole || position.rows_hash == 0) return false;
  const auto reader = split.open(request_);
  std::uint64_t total = 0;
  for (std::size_t left = position.rows; left > 0;) {
    throw_if_stopped(stop_);
    const auto block = reader->next();
    if (!block) return false;
    const auto hashes = hash_values(*block->decode());
    total = add_hashes(total, std::span(hashes).first(std::min(left, hashes.size())));
    left -= std::min(left, hashes.size());
  }
  return total == position.rows_hash;
}

void InputQueue::refuse_doubling(const Split& split) {
  const bool is_query = !plan_.job.source->is_files();
  const char* doubled = !plan_.job.doubles_rows() ? "sums and lists"
                        : plan_.shape.is_edges()  ? "edges"
                                                  : "rows";
  findings_.mistake(
      plan_.job.spec->line,
      fmt::format("{} {} since it was loaded, and reading it again would double the {} of {}",
                  quote(split.name()), is_query ? "may have changed" : "has changed", doubled,
                  quote(plan_.shape.label)),
      fmt::format("load with --reload{}{}", is_query ? "" : ", or put new rows in a new file",
                  plan_.job.doubles_rows() ? "; `mode: mirror` or a `key` makes rereading safe" : ""));
}

void InputQueue::queue(Unread unread) {
  // A program's rows may set values back to what earlier ones held, so they are applied again if that is
  // safe.
  if ((plan_.job.source->open_rows || plan_.job.source->holds_frame) && !plan_.job.doubles_rows() &&
      !plan_.job.accumulates())
    unread = {.split = unread.split, .name = unread.name, .has_changed = known_.contains(unread.name)};
  if (unread.has_changed && starts_with(*unread.split, known_[unread.name])) {
    unread.from = known_[unread.name];
    unread.skip = unread.from.rows;
    unread.has_changed = false;
  }
  if (unread.has_changed) {
    // A server gets keys that tell the rows of a query by their values.
    const bool is_keyed = plan_.is_remote && !plan_.shape.has_fixed_order;
    if ((plan_.job.doubles_rows() && !is_keyed) || plan_.job.accumulates())
      return refuse_doubling(*unread.split);
    changed_.insert(unread.name);
  }
  // A renamed file is kept under its new name. One that is not begun is too, so that after a crash it is not
  // taken for a copy of another.
  if (const auto known = known_.find(unread.name);
      known == known_.end() || (known->second != unread.from && !unread.has_changed)) {
    known_[unread.name] = unsaved_[unread.name] = unread.from;
  }
  if (unread.is_done) return;
  resumes_ = resumes_ || (unread.from.rows > 0 && !unread.from.is_whole);
  add(std::move(unread));
}

std::vector<Unread> InputQueue::take_all() {
  std::vector<Unread> all;
  for (const auto& input : std::exchange(queue_, {})) all.push_back(std::move(input->unread));
  return all;
}

void InputQueue::add(Unread unread) {
  const auto input = queue_.emplace_back(std::make_shared<Input>(std::move(unread)));
  input->rows = input->unread.from.rows;
  input->rows_hash = input->unread.from.rows_hash;
}

std::int64_t InputQueue::bytes() const {
  std::int64_t bytes = 0;
  for (const auto& input : queue_) bytes += input->unread.split->bytes() - input->bytes_counted;
  return bytes;
}

std::optional<Piece> InputQueue::cut() {
  for (; !queue_.empty(); queue_.pop_front()) {
    throw_if_stopped(stop_);
    const std::shared_ptr<Input>& input = queue_.front();
    auto block = read(*input);
    if (!input->reader) continue;
    if (moving_.empty() || moving_.back() != input) moving_.push_back(input);
    if (!block) {
      set_aside(input);
      continue;
    }
    input->has_blocks = true;
    const std::int64_t counted = std::exchange(input->bytes_counted, input->reader->bytes_read());
    return Piece{input, std::move(block), nullptr, input->bytes_counted - counted};
  }
  return std::nullopt;
}

// Leaves no reader if the input is to be tried again later.
std::unique_ptr<Block> InputQueue::read(Input& input) {
  const Split& split = *input.unread.split;
  try {
    if (!input.reader) input.reader = split.open(request_);
    return input.reader->next();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    // It may lack its header so far, or have been moved away.
    if (!request_.follows || input.has_blocks || (split.is_settled() && split.is_present())) throw;
    stamps_.erase(split.name());
    input.reader.reset();
    return nullptr;
  }
}

void InputQueue::set_aside(const std::shared_ptr<Input>& input) {
  constexpr std::size_t most_tails = 32;
  input->end = input->reader->position();
  for (const std::string& note : input->reader->notes()) findings_.note(note);
  if (!request_.follows || !input->unread.split->can_grow()) return input->reader.reset();
  tails_.push_back(input);
  if (tails_.size() <= most_tails) return;
  tails_.front()->reader.reset();
  tails_.pop_front();
}

Position InputQueue::position_of(Input& input) const {
  const bool is_being_read = !queue_.empty() && queue_.front().get() == &input;
  Position position = is_being_read ? input.reader->position() : input.end;
  position.rows = input.rows;
  position.rows_hash = input.rows_hash;
  position.is_whole = position.is_whole && !is_being_read && input.pieces_waiting == 0;
  return position;
}

Positions InputQueue::take_positions() {
  for (const auto& input : moving_) {
    const std::string& name = input->unread.name;
    // Until a row of it is loaded, a file that was changed or resumed stays as it was.
    if (input->rows == input->unread.from.rows && (input->pieces_waiting > 0 || input->unread.skip > 0))
      continue;
    known_[name] = unsaved_[name] = position_of(*input);
  }
  std::erase_if(moving_, [&](const auto& input) {
    return input->pieces_waiting == 0 && (queue_.empty() || queue_.front() != input);
  });
  if (plan_.shape.mode == Mode::mirror) unsaved_.clear();
  return std::exchange(unsaved_, {});
}

}  // namespace edgemill::pipeline
