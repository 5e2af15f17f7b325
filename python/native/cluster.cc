// A cluster whose scheduler is reached through Python, and the tasks that it runs.
#include <nanobind/stl/string.h>

#include "api/front_end.h"
#include "native.h"

namespace edgemill::python {
namespace {

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
nb::bytes to_bytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }

class PythonCluster final : public Cluster {
 public:
  // run(title, common, each, receivers) gives a list of results, or else why it has none.
  PythonCluster(int slots, bool speculates, nb::callable run)
      : slots_(slots), speculates_(speculates), run_(std::move(run)) {}

  int slots() const override { return slots_; }
  bool speculates() const override { return speculates_; }

  std::vector<std::string> run(const Tasks& tasks) override {
    const nb::gil_scoped_acquire held;
    nb::list each;
    for (const std::string& task : tasks.each) each.append(to_bytes(task));
    const nb::object answer = run_(to_text(tasks.title), to_bytes(tasks.common), each, tasks.receivers);
    if (nb::isinstance<nb::str>(answer)) {
      throw IoError(
          Problem{.what = "the cluster gave up on " + tasks.title + ": " + nb::cast<std::string>(answer),
                  .fix = "see its log; every executor needs this release of edgemill, the input and the "
                         "graph's folder"});
    }
    std::vector<std::string> results;
    for (const nb::handle result : answer) results.emplace_back(view_of(nb::cast<nb::bytes>(result)));
    return results;
  }

 private:
  int slots_;
  bool speculates_;
  nb::callable run_;
};

nb::list run_task(const Job& job, const nb::bytes& common, const nb::bytes& task,
                  const LoadOptions& options) {
  std::vector<std::string> results = [&, shared = view_of(common), own = view_of(task)] {
    const nb::gil_scoped_release released;
    return run_cluster_task(job, shared, own, options);
  }();
  nb::list all;
  for (std::string& result : results) all.append(to_bytes(std::exchange(result, {})));
  return all;
}

// next() gives a batch, or None.
nb::bytes run_receiver(const nb::bytes& common, int receiver, const nb::callable& next,
                       const LoadOptions& options) {
  nb::object batch;
  const NextBatch next_batch = [&]() -> std::optional<std::string_view> {
    const nb::gil_scoped_acquire held;
    batch = next();
    return batch.is_none() ? std::nullopt : std::optional(view_of(nb::cast<nb::bytes>(batch)));
  };
  return to_bytes([&, shared = view_of(common)] {
    const nb::gil_scoped_release released;
    return run_cluster_receiver(shared, receiver, next_batch, options);
  }());
}

}  // namespace

void bind_cluster(nb::module_& module) {
  nb::class_<PythonCluster>(module, "Cluster")
      .def(nb::init<int, bool, nb::callable>())
      .def(
          "serve", [](PythonCluster& cluster, LoadOptions& options) { options.cluster = &cluster; },
          nb::keep_alive<2, 1>());
  module.def("run_task", run_task);
  module.def("run_receiver", run_receiver);
}

}  // namespace edgemill::python
