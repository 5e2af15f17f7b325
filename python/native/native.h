// edgemill._native, which only the package's own modules call. Long calls release the GIL.
#pragma once

#include <functional>
#include <memory>

#include <arrow/type_fwd.h>
#include <nanobind/nanobind.h>

#include "edgemill/graph.h"

namespace edgemill::python {

namespace nb = nanobind;
using Released = nb::call_guard<nb::gil_scoped_release>;

// A table that can be read any number of times.
struct Rows {
  std::function<Table()> open;
};

// Reads all of it now. The batches are shared, not copied.
Rows hold(const Table& table, const std::stop_token& stop);

// Bytes that are not UTF-8 are escaped.
nb::str to_text(std::string_view text);
nb::object to_python(const arrow::Array& column, std::int64_t row);

void bind_rows(nb::module_& module);
void bind_load(nb::module_& module);
void bind_cluster(nb::module_& module);
void bind_graph(nb::module_& module);
void bind_program(nb::module_& module);

}  // namespace edgemill::python
