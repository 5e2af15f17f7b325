#include "connectors/redis/page_columns.h"

#include <algorithm>

#include <fmt/format.h>

#include "connectors/redis/decoders.h"
#include "core/names.h"
#include "formats/json_tree.h"

namespace edgemill::redis {

arrow::ArrayVector decode_page(Page& page, const Table& table, const std::vector<int>& fields,
                               std::vector<RowFault>& faults) {
  page.pad(json_padding);
  std::vector<Cells> columns;
  columns.reserve(fields.size());
  for (const int field : fields) columns.emplace_back(table.fields[field], page.rows());
  const auto decoder_for = [&](const Group& group, Origin field, Origin flag) {
    const bool is_used = std::ranges::any_of(columns, [&](const Cells& cells) {
      return cells.field().origin == field || cells.field().origin == flag;
    });
    return is_used ? make_decoder(group) : nullptr;
  };
  const auto key_decoder = decoder_for(table.key, Origin::key_field, Origin::key_corrupt);
  const auto value_decoder = decoder_for(table.value, Origin::value_field, Origin::value_corrupt);

  for (std::size_t row = 0; row < page.rows(); ++row) {
    const std::string_view key = page.cell(row, 0);
    const std::string_view value =
        table.value.format != Format::hash && page.cells(row) > 1 ? page.cell(row, 1) : "";
    const std::string key_damage = key_decoder ? key_decoder->open(page, row, 0) : "";
    const std::string value_damage = value_decoder ? value_decoder->open(page, row, 1) : "";
    for (Cells& cells : columns) {
      const auto add_field = [&](Decoder& decoder, const std::string& damage, const char* part) {
        std::string fault =
            damage.empty() ? decoder.add(cells) : fmt::format("the {} is corrupt, as {}", part, damage);
        if (fault.empty()) return;
        cells.add_null();
        faults.push_back({static_cast<std::int64_t>(row), static_cast<int>(&cells - columns.data()),
                          std::move(fault),
                          fmt::format("mend the {} in Redis, or the table's description", part)});
      };
      switch (cells.field().origin) {
        case Origin::key_text: key.empty() ? cells.add_null() : cells.add_text(key); break;
        case Origin::value_text: value.empty() ? cells.add_null() : cells.add_text(value); break;
        case Origin::key_length: cells.add_integer(std::ssize(key)); break;
        case Origin::value_length: cells.add_integer(std::ssize(value)); break;
        case Origin::key_corrupt: cells.add_boolean(!key_damage.empty()); break;
        case Origin::value_corrupt: cells.add_boolean(!value_damage.empty()); break;
        case Origin::key_field: add_field(*key_decoder, key_damage, "key"); break;
        case Origin::value_field: add_field(*value_decoder, value_damage, "value"); break;
      }
    }
  }
  arrow::ArrayVector arrays(columns.size());
  std::ranges::transform(columns, arrays.begin(), &Cells::finish);
  return arrays;
}

std::string place_of(const Table& table, std::string_view key) {
  return fmt::format("{}, key {}", table.full_name(), printable(key));
}

}  // namespace edgemill::redis
