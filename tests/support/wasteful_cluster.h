// A scheduler at its worst: it runs the tasks backwards and each twice, and delivers batches in reverse.
#pragma once

#include "pipeline/task.h"

namespace edgemill::test {

class WastefulCluster final : public Cluster {
 public:
  explicit WastefulCluster(const Job& job) : job_(job) {}

  int slots() const override { return 3; }
  bool speculates() const override { return true; }

  std::vector<std::string> run(const Tasks& tasks) override {
    std::vector<std::string> results(tasks.receivers > 0 ? tasks.receivers : tasks.each.size());
    std::vector<std::vector<std::string>> received(tasks.receivers);
    for (std::size_t task = tasks.each.size(); task-- > 0; ++tasks_run) {
      pipeline::run_task(job_, tasks.common, tasks.each[task], {});
      const auto given = pipeline::run_task(job_, tasks.common, tasks.each[task], {});
      if (tasks.receivers == 0) results[task] = given.at(0);
      for (int receiver = 0; receiver < tasks.receivers; ++receiver)
        received[receiver].push_back(given.at(receiver));
    }
    for (int attempt = 0; attempt < 2 * tasks.receivers; ++attempt) {
      const int receiver = attempt / 2;
      auto next = [&, at = std::size_t{0}]() mutable -> std::optional<std::string_view> {
        if (at == received[receiver].size()) return std::nullopt;
        return received[receiver][at++];
      };
      results[receiver] =
          pipeline::run_receiver(tasks.common, receiver, next, {.memory = attempt % 3 == 0 ? 1024 : 1 << 30});
    }
    return results;
  }

  int tasks_run = 0;

 private:
  const Job& job_;
};

}  // namespace edgemill::test
