// A value is a container file that holds one record.
#include <algorithm>

#include <fmt/format.h>

#include "connectors/redis/decoders.h"
#include "formats/avro_container.h"
#include "formats/avro_json.h"
#include "formats/avro_resolution.h"

namespace edgemill::redis {
namespace {

using avro::Kind;
using avro::Node;

const Node* chosen(const Node* type, avro::Input& input) {
  return type->kind == Kind::choice ? type->branches[input.branch(*type)] : type;
}

bool add_value(const Node& type, avro::Input& input, Cells& cells) {
  switch (type.kind) {
    case Kind::null: return cells.add_null();
    case Kind::boolean: return cells.add_boolean(input.boolean());
    case Kind::int32:
    case Kind::int64: return cells.add_integer(input.int64());
    case Kind::float32: return cells.add_real(input.real<float>());
    case Kind::float64: return cells.add_real(input.real<double>());
    case Kind::string:
    case Kind::bytes: return cells.add_text(input.bytes());
    case Kind::fixed: return cells.add_text(input.take(type.size));
    case Kind::enumeration: return cells.add_text(type.symbols[input.symbol(type)]);
    default: {
      std::string json;
      avro::append_as_json(json, type, input);
      return cells.add_text(json);
    }
  }
}

class AvroDecoder final : public Decoder {
 public:
  explicit AvroDecoder(const Group& group) : reader_(group.schema) {}

  std::string open(const Page& page, std::size_t row, std::size_t cell) override {
    try {
      read_record(page.cell(row, cell));
      return "";
    } catch (const Error& error) {
      return "it cannot be read as Avro: " + error.problems()[0].what;
    }
  }

  std::string add(Cells& cells) override {
    avro::Input input(record_);
    const Node* type = chosen(&(reader_ ? reader_ : writer_)->root(), input);
    for (const std::string& step : cells.field().path) {
      const auto field = std::ranges::find(type->fields, step, &avro::Field::name);
      if (field == type->fields.end()) {
        cells.add_null();
        return "";
      }
      std::for_each(type->fields.begin(), field,
                    [&](const avro::Field& earlier) { input.skip(*earlier.type); });
      type = chosen(field->type, input);
    }
    return add_value(*type, input, cells)
               ? ""
               : fmt::format("cannot read this {} as {}", type->name, cells.field().sql_type);
  }

 private:
  void read_record(std::string_view value) {
    avro::Input file(value);
    const avro::Header header = avro::read_header(file);
    if (!writer_ || writer_->text() != header.schema) {
      resolver_ = {};
      writer_ = avro::Schema(header.schema, "");
    }
    const avro::StoredBlock block = avro::read_block(file, header);
    if (block.records != 1 || !file.is_at_end()) file.fail("there is not exactly one record");
    std::string bytes = avro::unpack_block(header.codec, block.bytes);
    avro::Input input(bytes);
    input.skip(writer_->root());
    record_.clear();
    if (!reader_) return record_.swap(bytes);
    input = avro::Input(bytes);
    resolver_.rewrite(writer_->root(), reader_->root(), input, record_);
  }

  std::optional<avro::Schema> reader_;
  std::optional<avro::Schema> writer_;
  avro::Resolver resolver_;
  std::string record_;
};

}  // namespace

std::unique_ptr<Decoder> make_avro_decoder(const Group& group) {
  return std::make_unique<AvroDecoder>(group);
}

}  // namespace edgemill::redis
