#include <stop_token>

#include <nanobind/stl/string.h>

#include "edgemill/version.h"
#include "native.h"

namespace edgemill::python {
namespace {

const char* class_name(const Error& error) {
  if (dynamic_cast<const UsageError*>(&error) != nullptr) return "UsageError";
  if (dynamic_cast<const DataError*>(&error) != nullptr) return "DataError";
  return dynamic_cast<const IoError*>(&error) != nullptr ? "IoError" : "Error";
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) try {
  std::rethrow_exception(thrown);
} catch (const Error& error) {
  const nb::module_ errors = nb::module_::import_("edgemill._errors");
  nb::list problems;
  for (Problem problem : error.problems()) {
    // A job that was a dict has no lines.
    if (problem.file.empty()) problem.line = 0;
    problems.append(errors.attr("reworded")(to_text(to_string(problem)), to_text(problem.what),
                                            to_text(problem.file), problem.line, problem.column,
                                            to_text(problem.column_name), to_text(problem.text),
                                            to_text(problem.outcome), to_text(problem.fix)));
  }
  const nb::object type = errors.attr(class_name(error));
  PyErr_SetObject(type.ptr(), type(*problems).ptr());
}

}  // namespace
}  // namespace edgemill::python

NB_MODULE(_native, module) {
  using namespace edgemill::python;
  // Objects that a traceback or a notebook still holds at exit are no fault.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.def("version", edgemill::version);
  nb::class_<std::stop_source>(module, "Stop").def(nb::init()).def("request", [](std::stop_source& stop) {
    stop.request_stop();
  });
  bind_rows(module);
  bind_graph(module);
  bind_load(module);
  bind_cluster(module);
  bind_program(module);
}
