#include "core/ids.h"

#include <charconv>
#include <cstring>

#include <arrow/api.h>
#include <arrow/extension/json.h>
#include <arrow/util/utf8.h>
#include <nlohmann/json.hpp>

#include "core/arrow_status.h"

namespace edgemill {
namespace {

enum Form : std::int8_t { as_string, as_int64, as_list };

Form form_of(const IdType& type) {
  return type.size() > 1 ? as_list : type[0] == IdPartType::int64 ? as_int64 : as_string;
}

template <class T>
void put(std::string& key, T value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void put_string(std::string& key, std::string_view part) {
  put(key, static_cast<std::uint32_t>(part.size()));
  key += part;
}

template <class T>
T take_number(std::string_view& key) {
  T value{};
  key.copy(reinterpret_cast<char*>(&value), sizeof value);
  key.remove_prefix(sizeof value);
  return value;
}

std::shared_ptr<arrow::Array> join_parts(const arrow::ArrayVector& parts) {
  arrow::BinaryBuilder keys;
  std::string key;
  for (std::int64_t i = 0; i < parts[0]->length(); ++i) {
    key.clear();
    for (const auto& part : parts) {
      if (part->type_id() == arrow::Type::INT64) {
        put(key, static_cast<const arrow::Int64Array&>(*part).Value(i));
      } else {
        put_string(key, static_cast<const arrow::StringArray&>(*part).GetView(i));
      }
    }
    require(keys.Append(key));
  }
  return require(keys.Finish());
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

Type arrow_type(IdPartType type) { return type == IdPartType::int64 ? arrow::int64() : arrow::utf8(); }

IdKeys::IdKeys(const arrow::ArrayVector& parts) : owner_(parts.size() == 1 ? parts[0] : join_parts(parts)) {
  const arrow::ArrayData& data = *owner_->data();
  if (owner_->type_id() == arrow::Type::INT64) {
    bytes_ = reinterpret_cast<const char*>(data.GetValues<std::int64_t>(1));
  } else {
    offsets_ = data.GetValues<std::int32_t>(1);
    bytes_ = data.GetValues<char>(2, 0);
  }
}

bool is_key_of(const IdType& type, std::string_view key) {
  if (type.size() == 1) return type[0] == IdPartType::string || key.size() == sizeof(std::int64_t);
  arrow::util::InitializeUTF8();
  for (const IdPartType part : type) {
    std::uint32_t length = sizeof(std::int64_t);
    if (part == IdPartType::string) {
      if (key.copy(reinterpret_cast<char*>(&length), sizeof length) < sizeof length) return false;
      key.remove_prefix(sizeof length);
      if (!arrow::util::ValidateUTF8(key.substr(0, length))) return false;
    }
    if (key.size() < length) return false;
    key.remove_prefix(length);
  }
  return key.empty();
}

std::string id_text(const IdType& type, std::string_view key) {
  if (form_of(type) == as_string) return std::string(key);
  if (form_of(type) == as_int64) return std::to_string(take_number<std::int64_t>(key));
  auto parts = nlohmann::json::array();
  for (const IdPartType part : type) {
    if (part == IdPartType::int64) {
      parts.push_back(take_number<std::int64_t>(key));
    } else {
      const auto length = take_number<std::uint32_t>(key);
      parts.push_back(key.substr(0, length));
      key.remove_prefix(length);
    }
  }
  return parts.dump();
}

std::optional<std::string> parse_id(const IdType& type, std::string_view text) {
  if (form_of(type) == as_string) return std::string(text);
  const auto parts =
      form_of(type) == as_list ? nlohmann::json::parse(text, nullptr, false) : nlohmann::json::array({text});
  if (!parts.is_array() || parts.size() != type.size()) return std::nullopt;
  std::string key;
  for (std::size_t i = 0; i < type.size(); ++i) {
    if (!parts[i].is_string() && !parts[i].is_number_integer()) return std::nullopt;
    const std::string part = parts[i].is_string() ? parts[i].get<std::string>() : parts[i].dump();
    if (type[i] == IdPartType::string) {
      put_string(key, part);
    } else if (const auto value = parse_integer(part)) {
      put(key, *value);
    } else {
      return std::nullopt;
    }
  }
  return key;
}

struct IdColumnBuilder::Builders {
  std::vector<std::int8_t> forms;
  arrow::StringBuilder strings;
  arrow::Int64Builder integers;
  arrow::StringBuilder lists;
  // Only for a union.
  arrow::Int8Builder form_of_row;
  arrow::Int32Builder index_of_row;

  arrow::ArrayBuilder& of(std::int8_t form) {
    if (form == as_int64) return integers;
    return form == as_list ? lists : strings;
  }

  arrow::ArrayBuilder& start_row(std::int8_t form) {
    if (forms.size() > 1) {
      require(form_of_row.Append(form));
      require(index_of_row.Append(static_cast<std::int32_t>(of(form).length())));
    }
    return of(form);
  }
};

IdColumnBuilder::IdColumnBuilder(const std::vector<IdType>& types) : builders_(std::make_unique<Builders>()) {
  const arrow::FieldVector all = {arrow::field("string", arrow::utf8()),
                                  arrow::field("int64", arrow::int64()),
                                  arrow::field("composite", arrow::extension::json())};
  arrow::FieldVector fields;
  for (const Form form : {as_string, as_int64, as_list}) {
    if (std::ranges::find(types, form, form_of) == types.end() && !(types.empty() && form == as_string))
      continue;
    builders_->forms.push_back(form);
    fields.push_back(all[form]);
  }
  type_ = fields.size() == 1 ? fields[0]->type() : arrow::dense_union(fields, builders_->forms);
}

IdColumnBuilder::~IdColumnBuilder() = default;

void IdColumnBuilder::append(const IdType& type, std::string_view key) {
  Builders& to = *builders_;
  const Form form = form_of(type);
  to.start_row(form);
  require(form == as_string  ? to.strings.Append(key)
          : form == as_int64 ? to.integers.Append(take_number<std::int64_t>(key))
                             : to.lists.Append(id_text(type, key)));
}

void IdColumnBuilder::append_null() { require(builders_->start_row(builders_->forms[0]).AppendNull()); }

std::shared_ptr<arrow::Array> IdColumnBuilder::finish() {
  Builders& from = *builders_;
  arrow::ArrayVector arrays;
  for (const std::int8_t form : from.forms) {
    const auto array = require(from.of(form).Finish());
    arrays.push_back(form == as_list ? arrow::ExtensionType::WrapArray(arrow::extension::json(), array)
                                     : array);
  }
  if (arrays.size() == 1) return arrays[0];
  const auto forms = require(from.form_of_row.Finish());
  const auto indexes = require(from.index_of_row.Finish());
  return std::make_shared<arrow::DenseUnionArray>(type_, forms->length(), arrays, forms->data()->buffers[1],
                                                  indexes->data()->buffers[1]);
}

}  // namespace edgemill
