#include "connectors/kafka/messages.h"

#include <algorithm>

#include "formats/csv.h"
#include "formats/json.h"
#include "formats/lines.h"
#include "formats/records.h"

namespace edgemill::kafka {
namespace {

// No delimiter is guessed: it could then change from one load to the next.
std::string delimiter_of(const SourceSpec& spec) {
  if (!spec.delimiter.empty()) return spec.delimiter;
  return spec.format == "tsv" ? "\t" : ",";
}

std::string layout_of(const SourceSpec& spec) {
  return is_delimited(spec) ? delimited_layout(delimiter_of(spec), spec.header) : json_layout;
}

class MessageRows final : public Rows {
 public:
  MessageRows(std::unique_ptr<Rows> rows, std::vector<std::int64_t> next_offsets)
      : rows_(std::move(rows)), next_offsets_(std::move(next_offsets)) {
    count = rows_->count;
    columns = std::move(rows_->columns);
    faults = std::move(rows_->faults);
  }

  Problem locate(std::int64_t row, int request) override { return rows_->locate(row, request); }
  std::string layout() const override { return rows_->layout(); }
  std::optional<std::int64_t> position_after(std::int64_t row) const override { return next_offsets_[row]; }

 private:
  std::unique_ptr<Rows> rows_;
  std::vector<std::int64_t> next_offsets_;
};

class MessageBlock final : public Block {
 public:
  MessageBlock(std::vector<Problem> messages, std::int64_t next_offset,
               std::shared_ptr<const SourceSpec> spec, ReadRequest request)
      : messages_(std::move(messages)),
        next_offset_(next_offset),
        spec_(std::move(spec)),
        request_(std::move(request)) {}

  std::unique_ptr<Rows> decode() override {
    std::vector<std::int64_t> next_offsets(messages_.size(), next_offset_);
    for (std::size_t i = 1; i < messages_.size(); ++i) next_offsets[i - 1] = messages_[i].line;
    return std::make_unique<MessageRows>(
        decode_records(std::move(messages_), layout_of(*spec_), *spec_, request_), std::move(next_offsets));
  }

 private:
  std::vector<Problem> messages_;
  std::int64_t next_offset_;
  std::shared_ptr<const SourceSpec> spec_;
  ReadRequest request_;
};

// It counts as growing, which makes each line of JSON a row whatever it holds.
class SampleText final : public TextInput {
 public:
  SampleText(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {}

  const std::string& name() const override { return name_; }
  bool is_growing() const override { return true; }
  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = text_.copy(buffer.data(), buffer.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  std::string name_;
  std::string text_;
  std::size_t taken_ = 0;
};

// One to a line. A bad message is left out, since its open quote would take in those after it.
std::string join_sound_messages(std::vector<Problem> messages, const SourceSpec& spec) {
  const auto rows = decode_records(std::move(messages), layout_of(spec), spec, {});
  std::string text;
  for (std::int64_t row = 0; row < rows->count; ++row) {
    if (std::ranges::binary_search(rows->faults, row, {}, &RowFault::row)) continue;
    std::string line = rows->locate(row, -1).text;
    if (!is_delimited(spec)) std::erase_if(line, [](char c) { return c == '\n' || c == '\r'; });
    text += line.ends_with('\n') ? line : line + '\n';
  }
  return text;
}

}  // namespace

bool is_delimited(const SourceSpec& spec) {
  return spec.format == "csv" || spec.format == "tsv" || spec.format == "lines";
}

std::unique_ptr<Block> make_block(std::vector<Problem> messages, std::int64_t next_offset,
                                  std::shared_ptr<const SourceSpec> spec, ReadRequest request) {
  return std::make_unique<MessageBlock>(std::move(messages), next_offset, std::move(spec),
                                        std::move(request));
}

SourceDescription describe_messages(std::vector<Problem> messages, const SourceSpec& spec,
                                    const std::vector<std::string>& expected) {
  std::string text = join_sound_messages(std::move(messages), spec);
  if (text.empty()) return {.open_ended = !is_delimited(spec)};
  auto input = std::make_unique<SampleText>(spec.url, std::move(text));
  if (spec.format == "lines") return describe_lines(std::move(input), spec);
  if (is_delimited(spec)) {
    SourceSpec declared = spec;
    declared.delimiter = delimiter_of(spec);
    declared.skip_lines = 0;
    return describe_csv(*input, declared, expected);
  }
  JsonSample sample(spec.header, expected);
  sample.add(std::move(input));
  return sample.describe(Converter(spec.spelling));
}

}  // namespace edgemill::kafka
