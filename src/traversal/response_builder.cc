#include "traversal/response_builder.h"

#include <arrow/api.h>
#include <arrow/util/utf8.h>

#include "core/arrow_status.h"
#include "core/names.h"

namespace edgemill::traversal {

ResponseBuilder::ResponseBuilder(const store::Snapshot& snapshot,
                                 const std::vector<detail::ResponseColumn>& columns)
    : ids_(snapshot) {
  arrow::util::InitializeUTF8();
  const std::array<Type, 4> types = {arrow::boolean(), arrow::int64(), arrow::float64(), arrow::utf8()};
  for (const detail::ResponseColumn& column : columns) {
    const Type& cell = types.at(static_cast<std::size_t>(column.type));
    fields_.push_back(arrow::field(column.name, column.is_list ? arrow::list(cell) : cell));
    builders_.push_back(require(arrow::MakeBuilder(fields_.back()->type())));
  }
}

ResponseBuilder::~ResponseBuilder() = default;

ResponseBuilder::Responses ResponseBuilder::take() {
  for (const auto& builder : builders_) gathered_.columns.push_back(require(builder->Finish()));
  return std::exchange(gathered_, {});
}

template <class Builder>
Builder& ResponseBuilder::next_cell() {
  return static_cast<Builder&>(items_ != nullptr ? *items_ : *builders_[column_++]);
}

void ResponseBuilder::start_row(Vertex vertex) {
  gathered_.vertices.push_back(vertex.number);
  column_ = 0;
}

void ResponseBuilder::add(bool value) { require(next_cell<arrow::BooleanBuilder>().Append(value)); }
void ResponseBuilder::add(std::int64_t value) { require(next_cell<arrow::Int64Builder>().Append(value)); }
void ResponseBuilder::add(double value) { require(next_cell<arrow::DoubleBuilder>().Append(value)); }
void ResponseBuilder::add_null() { require(next_cell<arrow::ArrayBuilder>().AppendNull()); }

void ResponseBuilder::add(std::string_view value) {
  auto& texts = next_cell<arrow::StringBuilder>();
  require(arrow::util::ValidateUTF8(value) ? texts.Append(value) : texts.Append(printable(value)));
}

void ResponseBuilder::add(Vertex value) {
  ids_.find(value.number).label != nullptr ? add(std::string_view(ids_.name(value.number))) : add_null();
}

void ResponseBuilder::start_list() {
  auto& lists = next_cell<arrow::ListBuilder>();
  require(lists.Append());
  items_ = lists.value_builder();
}

}  // namespace edgemill::traversal
