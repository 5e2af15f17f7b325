// `inject` and `records`.
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/interrupt.h"
#include "cli/load_messages.h"
#include "edgemill/inject.h"

namespace edgemill::cli {
namespace {

// Flags win over the conf folder.
InjectOptions options_from(const RecordArguments& arguments) {
  InjectOptions options = read_nutch_settings(arguments.conf, read_assignments(arguments.properties, "-D"));
  RecordStoreOptions& store = options.store;
  if (!arguments.url.empty()) store.client.clear();
  if (!arguments.url.empty() || store.url.empty())
    store.url = arguments.url.empty() ? "sqlite:crawl.db" : arguments.url;
  if (!arguments.schema.empty()) store.schema = arguments.schema;
  if (!arguments.mapping.empty()) store.mapping = arguments.mapping;
  if (!arguments.table.empty()) store.table = arguments.table;
  if (!arguments.crawl_id.empty()) store.crawl_id = arguments.crawl_id;
  return options;
}

RecordStoreOptions for_reading(const RecordArguments& arguments) {
  RecordStoreOptions store = options_from(arguments).store;
  store.is_read_only = true;
  return store;
}

// A page's URL stands for its key.
std::string key_for(const RecordStoreOptions& options, const std::string& word, bool normalizes) {
  return options.schema == nutch_schema ? nutch_key(word, normalizes).value_or(word) : word;
}

}  // namespace

Exit inject_command(const RecordArguments& arguments, bool json) {
  InjectOptions options = options_from(arguments);
  if (!arguments.filter.empty()) options.filter = arguments.filter;
  options.overwrites = arguments.overwrites;
  options.stop = stop_on_interrupt();
  options.on_reject = [](const Problem& problem) { tell("rejected: " + to_string(problem)); };
  const InjectReport report = inject(arguments.words, options);
  tell_notes(report.notes);
  tell(fmt::format(
      "Injected {} into {}.{}", counted(report.injected, "URL"), shown(report.table),
      report.kept > 0 ? fmt::format(" For {} the page was there, and keeps its state; --overwrite resets it.",
                                    grouped(report.kept))
                      : ""));
  print(fmt::format(
      fmt::runtime(json ? R"({{"urls_injected":{},"urls_filtered":{},"urls_rejected":{},"urls_kept":{}}})"
                        : "urls_injected={}\nurls_filtered={}\nurls_rejected={}\nurls_kept={}"),
      report.injected, report.filtered, report.rejected, report.kept));
  return report.rejected > 0 ? Exit::rejected_rows : Exit::done;
}

Exit scan_records_command(const RecordArguments& arguments, OutputOptions output) {
  output.stop = stop_on_interrupt();
  const RecordStoreOptions options = for_reading(arguments);
  RecordQuery query = arguments.query;
  for (auto* end : {&query.start, &query.end}) {
    if (*end) *end = key_for(options, **end, true);
  }
  RecordStore store(options);
  write_rows(store.scan(query), output);
  return Exit::done;
}

Exit get_records_command(const RecordArguments& arguments, const OutputOptions& output) {
  const RecordStoreOptions options = for_reading(arguments);
  RecordStore store(options);
  arrow::RecordBatchVector found;
  std::vector<Problem> missing;
  for (const std::string& word : arguments.words) {
    const auto find = [&](const std::string& key) {
      return store.scan({key, key, arguments.query.fields})->Next().ValueOrDie();
    };
    const std::string key = key_for(options, word, true);
    auto batch = find(key_for(options, word, false));
    if (!batch) batch = find(key);
    batch ? found.push_back(batch)
          : missing.push_back({.what = fmt::format("there is no record with the key \"{}\"", key)});
  }
  if (!found.empty()) write_rows(arrow::RecordBatchReader::Make(found).ValueOrDie(), output);
  if (!missing.empty()) throw DataError(missing);
  return Exit::done;
}

}  // namespace edgemill::cli
