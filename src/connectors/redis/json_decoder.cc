// simdjson's DOM parser is twice as fast as a JsonTree, which is needed only for the digits of a decimal.
#include <charconv>
#include <cmath>
#include <utility>

#include <arrow/type.h>
#include <fmt/format.h>
#include <simdjson.h>

#include "connectors/redis/decoders.h"
#include "formats/json_tree.h"

namespace edgemill::redis {
namespace {

namespace dom = simdjson::dom;

// As Java prints a double: 1.5, 100.0, 1.0E10.
std::string java_spelling(double value) {
  const bool is_plain = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e7);
  const auto form = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::string digits(32, '\0');
  digits.resize(std::to_chars(digits.data(), &digits.back(), value, form).ptr - digits.data());
  const std::size_t mark = digits.find('e');
  const std::string exponent = is_plain ? "" : fmt::format("E{}", std::stoi(digits.substr(mark + 1)));
  return digits.substr(0, mark) + (digits.find('.') == std::string::npos ? ".0" : "") + exponent;
}

class JsonDecoder final : public Decoder {
 public:
  JsonDecoder() { parser_.number_as_string(true); }

  std::string open(const Page& page, std::size_t row, std::size_t cell) override {
    text_ = page.cell(row, cell);
    const auto error = parser_.parse(text_.data(), text_.size(), false).get(root_);
    is_blank_ = error == simdjson::EMPTY;
    if (error == simdjson::SUCCESS || is_blank_) return "";
    const std::string fault = JsonTree().parse(text_).fault;
    return "it is not JSON: " + (fault.empty() ? "a number is out of range" : fault);
  }

  std::string add(Cells& cells) override {
    dom::element found = root_;
    bool is_present = !is_blank_;
    for (const std::string& step : cells.field().path) {
      dom::object object;
      if (!std::exchange(is_present, false) || found.get(object) != simdjson::SUCCESS) break;
      // The last of two equal names counts.
      for (const auto [key, member] : object) {
        if (key != step) continue;
        found = member;
        is_present = true;
      }
    }
    if (is_present ? add_value(found, cells) : cells.add_null()) return "";
    return misfit(
        found.is_string() ? std::string(found.get_string().value_unsafe()) : as_written(cells.field()),
        cells);
  }

 private:
  std::string as_written(const Field& field) const {
    JsonTree tree;
    JsonIndex found = tree.parse(text_).root;
    for (const std::string& step : field.path) {
      tree.for_each_child(std::exchange(found, JsonTree::absent),
                          [&](JsonIndex child) { found = tree[child].key == step ? child : found; });
    }
    return std::string(tree[found].text);
  }

  bool add_value(dom::element value, Cells& cells) const {
    const bool wants_boolean = cells.field().type->id() == arrow::Type::BOOL;
    switch (value.type()) {
      case dom::element_type::NULL_VALUE: return cells.add_null();
      case dom::element_type::ARRAY:
      case dom::element_type::OBJECT: return cells.add_text(simdjson::minify(value));
      case dom::element_type::BOOL:
        return cells.add_spelt(value.get_bool().value_unsafe() ? "true" : "false");
      case dom::element_type::STRING: {
        const std::string_view text = value.get_string().value_unsafe();
        return wants_boolean ? cells.add_boolean(trim_json(text) == "true") : cells.add_spelt(text);
      }
      case dom::element_type::INT64: {
        const std::int64_t number = value.get_int64().value_unsafe();
        return cells.add_integer(number) || cells.add_real(static_cast<double>(number)) ||
               cells.add_boolean(number != 0) || cells.add_spelt(std::to_string(number));
      }
      case dom::element_type::DOUBLE: {
        const double number = value.get_double().value_unsafe();
        if (cells.takes_text()) return cells.add_text(java_spelling(number));
        return cells.add_real(number) || cells.add_boolean(false) || add_as_written(cells);
      }
      default: return cells.add_boolean(true) || add_as_written(cells);
    }
  }

  bool add_as_written(Cells& cells) const {
    const std::string digits = as_written(cells.field());
    return !digits.empty() && cells.add_spelt(digits);
  }

  dom::parser parser_;
  std::string_view text_;
  dom::element root_;
  bool is_blank_ = false;
};

}  // namespace

std::unique_ptr<Decoder> make_json_decoder() { return std::make_unique<JsonDecoder>(); }

}  // namespace edgemill::redis
