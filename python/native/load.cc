#include "edgemill/load.h"

#include <algorithm>
#include <chrono>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include "api/front_end.h"
#include "api/json_report.h"
#include "core/byte_size.h"
#include "core/names.h"
#include "core/schema.h"
#include "native.h"

namespace edgemill::python {
namespace {

SourceSpec& vacate(Job& job, const std::string& name) {
  SourceSpec* source = find_named(job.sources, name);
  if (source == nullptr)
    throw UsageError(Problem{.file = job.file,
                             .what = "there is no source " + quote(name),
                             .fix = suggest(name, names_of(job.sources), "sources")});
  // How text is spelt still holds; where and how it was stored does not.
  return *source = {
             .name = name, .spelling = source->spelling, .window = source->window, .line = source->line};
}

void give_rows(Job& job, const std::string& name, const Rows& rows) {
  vacate(job, name).open_rows = rows.open;
}

void give_files(Job& job, const std::string& name, const std::string& folder) {
  SourceSpec& source = vacate(job, name);
  source.paths = {folder};
  source.holds_frame = true;
}

std::pair<std::string, std::filesystem::path> run_load(
    const Job& job, LoadOptions options, const std::function<void(Progress)>& on_progress,
    const std::function<void(std::string, Graph)>& on_version, const std::stop_source& stop) {
  using Clock = std::chrono::steady_clock;
  options.stop = stop.get_token();
  options.on_progress = [&, due = Clock::now()](const Progress& progress) mutable {
    if (!on_progress || Clock::now() < due) return;
    on_progress(progress);
    due = Clock::now() + std::chrono::milliseconds(100);
  };
  if (on_version)
    options.on_version = [&](const LoadReport& report, const Graph& graph) {
      on_version(to_json(report), graph);
    };
  const LoadReport report = load(job, options);
  return {to_json(report), report.folder};
}

}  // namespace

void bind_load(nb::module_& module) {
  nb::class_<Job>(module, "Job")
      .def_rw("into", &Job::into)
      .def_ro("folder", &Job::folder)
      .def("give_rows", give_rows)
      .def("give_files", give_files)
      .def("state_folder", state_folder_of);
  module.def("read_job", read_job);
  module.def("parse_job", parse_job);
  module.def("parse_size", parse_size);
  nb::class_<Progress>(module, "Progress")
      .def_ro("mapping", &Progress::mapping)
      .def_ro("indexing", &Progress::indexing)
      .def_ro("rows", &Progress::rows)
      .def_ro("rejected", &Progress::rejected)
      .def_ro("bytes", &Progress::bytes)
      .def_ro("total_bytes", &Progress::total_bytes);
  nb::class_<LoadOptions>(module, "LoadOptions")
      .def(nb::init())
      .def_rw("threads", &LoadOptions::threads)
      .def_rw("memory", &LoadOptions::memory)
      .def_rw("reload", &LoadOptions::reload)
      .def_rw("retry_rejects", &LoadOptions::retry_rejects)
      .def_rw("allow_deletes", &LoadOptions::allow_deletes)
      .def_rw("follow", &LoadOptions::follow)
      .def_rw("state", &LoadOptions::state);
  module.def("load", run_load, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
             Released());
}

}  // namespace edgemill::python
