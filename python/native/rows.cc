// Tables in and out, by Arrow's C stream interface.
#include <algorithm>
#include <utility>

#include <arrow/api.h>
#include <arrow/c/bridge.h>
#include <arrow/c/helpers.h>
#include <arrow/io/file.h>
#include <arrow/ipc/api.h>
#include <arrow/util/iterator.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "core/arrow_status.h"
#include "core/json_text.h"
#include "edgemill/output.h"
#include "native.h"

namespace edgemill::python {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

constexpr const char* capsule_name = "arrow_array_stream";

Batch next_unless_stopped(const Table& table, const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
  return require(table->Next());
}

std::shared_ptr<arrow::Array> as_text(const arrow::Array& column) {
  arrow::StringBuilder texts;
  for (std::int64_t row = 0; row < column.length(); ++row) {
    std::string text;
    append_text(text, column, row);
    require(column.IsNull(row) ? texts.AppendNull() : texts.Append(text));
  }
  return require(texts.Finish());
}

// pandas and Polars have no unions, so ids of mixed types become text. No exception may cross the interface.
Table for_export(const Table& table) {
  arrow::FieldVector fields = table->schema()->fields();
  for (auto& field : fields) {
    if (arrow::is_union(field->type()->id())) field = field->WithType(arrow::utf8());
  }
  const auto schema = arrow::schema(fields);
  const auto next = [table, schema]() -> arrow::Result<Batch> {
    try {
      Batch batch = require(table->Next());
      if (!batch) return batch;
      arrow::ArrayVector columns = batch->columns();
      for (auto& column : columns) {
        if (arrow::is_union(column->type_id())) column = as_text(*column);
      }
      return arrow::RecordBatch::Make(schema, batch->num_rows(), columns);
    } catch (const std::exception& error) {
      return arrow::Status::IOError(error.what());
    }
  };
  return require(arrow::RecordBatchReader::MakeFromIterator(arrow::MakeFunctionIterator(next), schema));
}

nb::capsule export_stream(const Rows& rows) {
  auto stream = std::make_unique<ArrowArrayStream>();
  require(arrow::ExportRecordBatchReader(for_export(rows.open()), stream.get()));
  return {stream.release(), capsule_name, [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> unread(static_cast<ArrowArrayStream*>(pointer));
            ArrowArrayStreamRelease(unread.get());
          }};
}

// Through a file that is mapped and then unlinked, so that the rows need not fit in memory.
Table spooled(const Table& table, const std::filesystem::path& file, const std::stop_token& stop) {
  const auto output = require(arrow::io::FileOutputStream::Open(file), file.string());
  const auto writer = require(arrow::ipc::MakeStreamWriter(output, table->schema()));
  while (const Batch batch = next_unless_stopped(table, stop))
    require(writer->WriteRecordBatch(*batch), file.string());
  require(writer->Close(), file.string());
  require(output->Close(), file.string());
  return require(arrow::ipc::RecordBatchStreamReader::Open(
      require(arrow::io::MemoryMappedFile::Open(file, arrow::io::FileMode::READ))));
}

Rows import_stream(const nb::capsule& capsule, const std::optional<std::filesystem::path>& spool,
                   const std::stop_source& stop) {
  auto* stream = static_cast<ArrowArrayStream*>(capsule.data(capsule_name));
  const nb::gil_scoped_release released;
  const Table table = require(arrow::ImportRecordBatchReader(stream));
  return hold(spool ? spooled(table, *spool, stop.get_token()) : table, stop.get_token());
}

struct Cursor {
  Table table;

  // A batch, as a list for each column.
  nb::list next() const {
    const Batch batch = [this] {
      const nb::gil_scoped_release released;
      return require(table->Next());
    }();
    if (!batch) throw nb::stop_iteration();
    nb::list columns;
    for (const auto& column : batch->columns()) {
      nb::list cells;
      for (std::int64_t row = 0; row < column->length(); ++row) cells.append(to_python(*column, row));
      columns.append(cells);
    }
    return columns;
  }
};

}  // namespace

Rows hold(const Table& table, const std::stop_token& stop) {
  arrow::RecordBatchVector batches;
  while (Batch batch = next_unless_stopped(table, stop)) batches.push_back(std::move(batch));
  return {[batches = std::move(batches), schema = table->schema()] {
    return require(arrow::RecordBatchReader::Make(batches, schema));
  }};
}

void bind_rows(nb::module_& module) {
  nb::class_<Cursor>(module, "Cursor").def("__next__", &Cursor::next);
  nb::class_<Rows>(module, "Rows")
      .def(
          "names", [](const Rows& rows) { return rows.open()->schema()->field_names(); }, Released())
      .def("export", export_stream)
      .def(
          "__iter__", [](const Rows& rows) { return Cursor{rows.open()}; }, Released())
      .def(
          "write",
          [](const Rows& rows, const std::filesystem::path& file, const std::string& format,
             const std::stop_source& stop) {
            return write_table(rows.open(), {.file = file, .format = format, .stop = stop.get_token()});
          },
          Released());
  module.def("import_stream", import_stream, nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace edgemill::python
