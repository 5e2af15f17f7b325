#include "formats/json.h"

#include <fmt/format.h>

#include "formats/json_infer.h"
#include "formats/json_records.h"
#include "formats/json_values.h"
#include "formats/records.h"

namespace edgemill {
namespace {

constexpr std::size_t sampled_bytes = 2 << 20;
constexpr std::size_t sampled_files = 200;

// The object that a record is. A record that is none gives `absent` and sets the fault.
JsonIndex parse_row(JsonTree& tree, std::string_view text, const std::vector<std::string>& header,
                    RowFault& fault) {
  const JsonTree::Parsed parsed = tree.parse(text);
  const JsonKind kind = tree[parsed.root].kind;
  if (kind == JsonKind::object) return parsed.root;
  if (!parsed.fault.empty()) {
    const bool is_past_limit = parsed.cause == JsonTree::Cause::limit;
    fault.what = (is_past_limit ? "this JSON is past a limit: " : "this is not valid JSON: ") + parsed.fault;
    if (is_past_limit) fault.fix = "split it into smaller or flatter rows";
    if (parsed.cause == JsonTree::Cause::encoding)
      fault.fix = "declare the file's encoding, such as encoding: Windows-1252";
  } else if (kind != JsonKind::array || header.empty()) {
    fault.what = "this is not a JSON object";
    fault.fix = "if each row is an array, name its items in the source, as in header: [from, to]";
  } else if (tree.name_items(parsed.root, header)) {
    return parsed.root;
  } else {
    fault.what = fmt::format("this array does not have the {} items that header names", header.size());
  }
  return JsonTree::absent;
}

// What all blocks of a file share.
struct Plan {
  std::string file;
  std::vector<std::string> header;
  Converter converter;
  std::vector<std::string> names;
  std::vector<Type> types;
};

class JsonRows final : public Rows {
 public:
  JsonRows(JsonChunk chunk, std::shared_ptr<const Plan> plan)
      : chunk_(std::move(chunk)), plan_(std::move(plan)) {
    const std::vector<JsonRecord>& records = chunk_.records();
    JsonTree tree;
    std::vector<JsonIndex> objects;
    for (const JsonRecord& record : records) {
      RowFault fault{.row = count++};
      objects.push_back(parse_row(tree, chunk_.text(record), plan_->header, fault));
      if (objects.back() == JsonTree::absent) faults.push_back(std::move(fault));
      // Most rows are like the first, but no value takes less than two bytes.
      if (count == 1) tree.reserve(std::min(tree.size() * records.size(), records.back().offset / 2));
    }
    auto members = find_members(tree, objects, plan_->names, &unrequested);
    for (int request = 0; request < std::ssize(members); ++request) {
      columns.push_back(convert_values(tree, std::move(members[request]), plan_->types[request],
                                       plan_->converter, request, faults));
    }
    keep_first_faults(faults);
  }

  std::string layout() const override { return json_layout; }

  Problem locate(std::int64_t row, int request) override {
    const JsonRecord& record = chunk_.records()[row];
    return {.file = plan_->file,
            .line = record.line,
            .column_name = request < 0 ? "" : plan_->names[request],
            .text = std::string(chunk_.text(record))};
  }

 private:
  JsonChunk chunk_;
  std::shared_ptr<const Plan> plan_;
};

class JsonBlock final : public Block {
 public:
  JsonBlock(JsonChunk chunk, std::shared_ptr<const Plan> plan)
      : chunk_(std::move(chunk)), plan_(std::move(plan)) {}

  std::unique_ptr<Rows> decode() override { return std::make_unique<JsonRows>(std::move(chunk_), plan_); }

 private:
  JsonChunk chunk_;
  std::shared_ptr<const Plan> plan_;
};

class JsonReader final : public BlockReader {
 public:
  JsonReader(std::unique_ptr<TextInput> input, Plan plan, std::int64_t block_bytes)
      : plan_(std::make_shared<Plan>(std::move(plan))),
        cutter_(std::move(input), plan_->names, !plan_->header.empty()),
        block_bytes_(block_bytes) {}

  std::unique_ptr<Block> next() override {
    auto chunk = cutter_.next(block_bytes_);
    return chunk ? std::make_unique<JsonBlock>(std::move(*chunk), plan_) : nullptr;
  }

  std::vector<std::string> notes() const override { return cutter_.notes(); }

 private:
  std::shared_ptr<const Plan> plan_;
  JsonCutter cutter_;
  std::int64_t block_bytes_;
};

}  // namespace

std::unique_ptr<BlockReader> read_json(std::unique_ptr<TextInput> input,
                                       const std::vector<std::string>& header, const Converter& converter,
                                       const ReadRequest& request) {
  Plan plan{input->name(), header, converter};
  for (const ColumnRequest& column : request.columns) {
    plan.names.push_back(column.name);
    plan.types.push_back(column.type);
  }
  // A short row still fills every column.
  const std::int64_t block_bytes =
      std::min(request.block_bytes, max_record_bytes / (std::ssize(plan.names) + 1));
  return std::make_unique<JsonReader>(std::move(input), std::move(plan), block_bytes);
}

void JsonSample::add(std::unique_ptr<TextInput> input) {
  JsonCutter cutter(std::move(input), expected_, !header_.empty());
  while (bytes_ < sampled_bytes) {
    auto chunk = cutter.next(64 << 10);
    if (!chunk) break;
    for (const JsonRecord& record : chunk->records()) {
      const std::string_view text = tree_.keep(chunk->text(record), json_padding);
      bytes_ += text.size();
      RowFault fault;
      if (const JsonIndex row = parse_row(tree_, text, header_, fault); row != JsonTree::absent) {
        rows_.push_back(row);
      } else if (!first_fault_) {
        first_fault_ = Problem{.file = cutter.name(),
                               .line = record.line,
                               .what = fault.what,
                               .text = std::string(text),
                               .fix = fault.fix};
      }
    }
  }
  if (bytes_ > 0) ++files_;
  last_file_ = cutter.name();
  notes_.insert(notes_.end(), cutter.notes().begin(), cutter.notes().end());
}

bool JsonSample::is_full() const { return bytes_ >= sampled_bytes || files_ >= sampled_files; }

SourceDescription JsonSample::describe(const Converter& converter) const {
  if (rows_.empty() && first_fault_) throw DataError(*first_fault_);
  auto columns = infer_json_columns(tree_, rows_, converter);
  if (!columns) {
    throw DataError(Problem{
        .file = last_file_,
        .what = fmt::format("the rows have more than {} different keys", max_json_columns),
        .fix = "if the keys are data, such as ids, write a row for each, as with: jq -c 'to_entries[]'"});
  }
  return {.columns = std::move(*columns), .open_ended = true, .notes = notes_};
}

}  // namespace edgemill
