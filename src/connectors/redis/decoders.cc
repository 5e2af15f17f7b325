#include "connectors/redis/decoders.h"

#include <bit>

#include <arrow/type.h>
#include <fmt/format.h>

#include "core/names.h"
#include "formats/json_tree.h"

namespace edgemill::redis {
namespace {

class RawDecoder final : public Decoder {
 public:
  std::string open(const Page& page, std::size_t row, std::size_t cell) override {
    bytes_ = cell < page.cells(row) ? page.cell(row, cell) : "";
    return "";
  }

  std::string add(Cells& cells) override {
    const Field& field = cells.field();
    const std::size_t end = field.end.value_or(std::max(bytes_.size(), field.start));
    if (end > bytes_.size())
      return fmt::format("there are {} bytes, and the mapping needs {}", bytes_.size(), end);
    const std::string_view part = bytes_.substr(field.start, end - field.start);
    if (part.empty() ? cells.add_null() : cells.add_text(part)) return "";
    std::uint64_t bits = (part[0] & 0x80) != 0 ? UINT64_MAX : 0;
    for (const unsigned char byte : part) bits = bits << 8 | byte;
    if (field.is_stored_as_float) {
      cells.add_real(part.size() == sizeof(double) ? std::bit_cast<double>(bits)
                                                   : std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    } else if (!cells.add_boolean(bits != 0)) {
      cells.add_integer(static_cast<std::int64_t>(bits));
    }
    return "";
  }

 private:
  std::string_view bytes_;
};

// The dialect is opencsv's, which has backslashes besides doubled quotes.
class CsvDecoder final : public Decoder {
 public:
  std::string open(const Page& page, std::size_t row, std::size_t cell) override {
    const std::string_view line = page.cell(row, cell);
    cells_.assign(1, "");
    bool is_quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
      std::string& text = cells_.back();
      const char next = i + 1 < line.size() ? line[i + 1] : ',';
      const bool has_begun = is_quoted || !text.empty();
      if (line[i] == '\\') {
        if (has_begun && (next == '"' || next == '\\')) text += line[++i];
      } else if (line[i] == '"' && next == '"' && has_begun) {
        text += line[++i];
      } else if (line[i] == '"') {
        if (!is_quoted && trim_json(text).empty()) text.clear();
        // A quote in the middle of a cell is part of its text.
        if (!text.empty() && next != ',') text += '"';
        is_quoted = !is_quoted;
      } else if (line[i] == ',' && !is_quoted) {
        cells_.emplace_back();
      } else {
        text += line[i];
      }
    }
    return is_quoted ? "it is not CSV: a quote is not closed" : "";
  }

  std::string add(Cells& cells) override {
    const std::size_t position = cells.field().start;
    const std::string_view text = position < cells_.size() ? std::string_view(cells_[position]) : "";
    return (text.empty() ? cells.add_null() : cells.add_spelt(text)) ? "" : misfit(text, cells);
  }

 private:
  std::vector<std::string> cells_;
};

class HashDecoder final : public Decoder {
 public:
  std::string open(const Page& page, std::size_t row, std::size_t /*cell*/) override {
    page_ = &page;
    row_ = row;
    return "";
  }

  std::string add(Cells& cells) override {
    std::string_view text;
    for (std::size_t i = 1, count = page_->cells(row_); i + 1 < count && text.empty(); i += 2) {
      if (page_->cell(row_, i) == cells.field().path[0]) text = page_->cell(row_, i + 1);
    }
    return (text.empty() ? cells.add_null() : cells.add_spelt(text)) ? "" : misfit(text, cells);
  }

 private:
  const Page* page_ = nullptr;
  std::size_t row_ = 0;
};

}  // namespace

std::string Decoder::misfit(std::string_view text, const Cells& cells) {
  return fmt::format("cannot read {} as {}", quote(text), cells.field().sql_type);
}

std::unique_ptr<Decoder> make_decoder(const Group& group) {
  switch (group.format) {
    case Format::csv: return std::make_unique<CsvDecoder>();
    case Format::json: return make_json_decoder();
    case Format::hash: return std::make_unique<HashDecoder>();
    case Format::avro: return make_avro_decoder(group);
    // Those that have no fields are never corrupt, as raw is not.
    default: return std::make_unique<RawDecoder>();
  }
}

}  // namespace edgemill::redis
