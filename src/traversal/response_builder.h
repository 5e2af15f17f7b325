#pragma once

#include <memory>
#include <vector>

#include <arrow/type_fwd.h>

#include "edgemill/detail/traversal.h"
#include "store/snapshot.h"

namespace edgemill::traversal {

// Gathers a program's responses as columns. The snapshot must outlive it.
class ResponseBuilder final : public detail::ResponseSink {
 public:
  struct Responses {
    std::vector<store::VertexNumber> vertices;  // one for each row
    arrow::ArrayVector columns;
    std::vector<store::VertexNumber> retracted;
  };

  ResponseBuilder(const store::Snapshot& snapshot, const std::vector<detail::ResponseColumn>& columns);
  ~ResponseBuilder() override;

  const arrow::FieldVector& fields() const { return fields_; }
  // Those since the last call.
  Responses take();

  void start_row(Vertex vertex) override;
  void add(bool value) override;
  void add(std::int64_t value) override;
  void add(double value) override;
  void add(std::string_view value) override;
  void add(Vertex value) override;
  void add_null() override;
  void start_list() override;
  void end_list() override { items_ = nullptr; }
  void retract(Vertex vertex) override { gathered_.retracted.push_back(vertex.number); }

 private:
  template <class Builder>
  Builder& next_cell();

  store::VertexIds ids_;
  arrow::FieldVector fields_;
  std::vector<std::unique_ptr<arrow::ArrayBuilder>> builders_;
  Responses gathered_;
  std::size_t column_ = 0;
  arrow::ArrayBuilder* items_ = nullptr;  // set inside a list
};

}  // namespace edgemill::traversal
