#include <chrono>
#include <csignal>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "api/json_report.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/load_messages.h"
#include "cli/progress_display.h"

namespace edgemill::cli {
namespace {

std::string local_time() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  return fmt::format("{:%F %T}", *localtime_r(&now, &parts));
}

// Each line has DataX's own label too, which people's scripts look for.
void tell_statistics(const DataxReport& report, const std::string& start) {
  const auto line = [](std::string_view name, std::string_view label, const auto& value) {
    tell(fmt::format("{:<22}{:<24}: {}", name, label, value));
  };
  const double seconds = std::max(report.load.seconds, 1e-3);
  line("Started", "任务启动时刻", start);
  line("Ended", "任务结束时刻", local_time());
  line("Elapsed", "任务总计耗时", fmt::format("{:.2f}s", seconds));
  line("Bytes a second", "任务平均流量", byte_size(static_cast<double>(report.load.bytes) / seconds) + "/s");
  line("Records a second", "记录写入速度",
       fmt::format("{:.0f}rec/s", static_cast<double>(report.total) / seconds));
  line("Total records", "读出记录总数", report.total);
  line("Errors", "读写失败总数", report.errors);
  if (!report.has_transformers) return;
  line("Transformer success", "Transformer成功记录总数", report.transformed);
  line("Transformer failed", "Transformer失败记录总数", report.transformer_errors);
  line("Transformer filtered", "Transformer过滤记录总数", report.filtered);
}

}  // namespace

Exit datax_command(const DataxArguments& arguments, const LoadArguments& load) {
  DataxOptions options{.into = arguments.into};
  for (const std::string& parameters : arguments.parameters) options.parameters += ' ' + parameters;
  if (arguments.emits_job) {
    print(translate_datax(arguments.file, options));
    return Exit::done;
  }
  std::signal(SIGPIPE, SIG_IGN);
  const std::string start = local_time();
  const DataxReport report = [&] {
    ProgressDisplay display;
    return run_datax(arguments.file, options,
                     {.threads = load.threads,
                      .state = load.state,
                      .stop = stop_on_interrupt(),
                      .on_progress = [&](const Progress& progress) { display.update(progress); }});
  }();
  tell_notes(report.load.notes);
  tell_rejects(report.load);
  tell_statistics(report, start);
  if (load.json) print(to_json(report.load));
  if (report.errors == 0) return Exit::done;
  tell("The dirty records are kept:\n  edgemill rejects " + shell_word(report.load.folder.string()));
  return Exit::rejected_rows;
}

}  // namespace edgemill::cli
