#include "edgemill/datax.h"

#include <arrow/api.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "compat/datax_translation.h"
#include "compat/scratch_state.h"
#include "connectors/sql/address.h"
#include "core/small_file.h"

namespace edgemill::compat {

Login DataxTranslation::hide_passwords(const std::string& url, const std::string& password_variable) {
  Login login{url};
  const sql::Address address = sql::parse_address(url, {}, ".");
  for (const auto& [setting, secret] :
       {std::pair("password", address.password()), std::pair("sslpassword", address.get("sslpassword"))}) {
    if (secret.empty()) continue;
    login.url = sql::without_password(url).url;
    login.client[setting] = keep_secret(secrets, password_variable, secret);
  }
  return login;
}

Login DataxTranslation::login(const Config& parameters, const std::string& url,
                              const std::string& password_variable) {
  if (url.find("sqlite:") != std::string::npos) return {url};
  Login login = hide_passwords(url, password_variable);
  if (parameters["username"]) login.client["user"] = parameters["username"].text();
  if (const std::string password = parameters["password"].text(); !password.empty())
    login.client["password"] = keep_secret(secrets, password_variable, password);
  // As JDBC does, so that a TIMESTAMP reads and compares as it does in the database's own client.
  if (url.find("mysql:") != std::string::npos) login.client["time_zone"] = "default";
  return login;
}

void replace_matches(std::string& text, const std::string& pattern, std::string replacement) {
  RE2::GlobalReplace(&replacement, R"(\\)", R"(\\\\)");
  RE2::GlobalReplace(&text, pattern, replacement);
}

namespace {

namespace fs = std::filesystem;

Variables read_parameters(const std::string& parameters) {
  static const RE2 definition(R"re(\s*-D(\w+)=((?:'[^']*'|"[^"]*"|\S)*))re");
  static const RE2 quoted(R"re('([^']*)'|"([^"]*)")re");
  Variables values;
  std::string_view rest = parameters;
  for (std::string name, value; RE2::Consume(&rest, definition, &name, &value);) {
    RE2::GlobalReplace(&value, quoted, R"(\1\2)");
    values[name] = value;
  }
  if (rest.find_first_not_of(" \t\r\n") == std::string_view::npos) return values;
  throw UsageError(Problem{.what = "-p has a word that is not of the form -DNAME=VALUE",
                           .fix = "put a value that has spaces in quotes: -p \"-Dday='1 May'\""});
}

// A variable with no value stays as it is written.
std::string substitute(std::string_view rest, const Variables& values) {
  static const RE2 next(R"(([^$]*)(\$(?:\{(\w+)\}|(\w*))))", RE2::Latin1);
  std::string text;
  for (std::string before, written, braced, bare;
       RE2::Consume(&rest, next, &before, &written, &braced, &bare);) {
    const auto value = values.find(braced + bare);
    text += before + (value == values.end() || value->second.empty() ? written : value->second);
  }
  return text.append(rest);
}

// Only streamreader's count of records depends on it.
std::int64_t count_channels(const Config& root) {
  const Config speed = root["job"]["setting"]["speed"];
  std::optional<double> channels;
  for (const char* unit : {"byte", "record"}) {
    const double each = root["core"]["transport"]["channel"]["speed"][unit].number();
    if (speed[unit].number() > 0 && each > 0)
      channels = std::min(channels.value_or(1e6), speed[unit].number() / each);
  }
  return static_cast<std::int64_t>(std::clamp(channels.value_or(speed["channel"].number(1)), 1.0, 1e6));
}

class DataxJob {
 public:
  DataxJob(const fs::path& file, const DataxOptions& options, bool may_connect)
      : root_(file, substitute(read_small_file(file), read_parameters(options.parameters))),
        limit_(root_["job"]["setting"]["errorLimit"]) {
    parts.may_connect = may_connect;
    const std::vector<Config> contents = root_.required("job").required("content").items();
    if (contents.size() > 1) notes.emplace_back("as in DataX, only the first entry of content runs");
    add_reader(contents[0].required("reader"), count_channels(root_), parts);
    add_transformers(contents[0]["transformer"], parts);
    add_writer(contents[0].required("writer"), options.into, parts);
  }

  std::string yaml() const {
    Json job = {{"sources", parts.sources}, {"tables", parts.tables}};
    const Config speed = root_["job"]["setting"]["speed"];
    if (speed["record"].number() > 0) job["max_rate"]["rows"] = speed["record"].number();
    if (speed["byte"].number() > 0) job["max_rate"]["bytes"] = speed["byte"].number();
    const double share = limit_["percentage"].number(1);
    if (share < 0 || share > 1) limit_["percentage"].refuse("must be from 0 to 1", "write 2% as 0.02");
    job["max_rejects"] = limit_["record"]                        ? std::to_string(limit_["record"].count())
                         : parts.tables.size() == 1 && share < 1 ? fmt::format("{:g}%", 100 * share)
                                                                 : "unlimited";
    return to_yaml(job);
  }

  // max_rejects is for each table alone, and errorLimit for their sum.
  void judge(const DataxReport& report) const {
    const double most =
        limit_["record"].number(limit_["percentage"].number(1) * static_cast<double>(report.total));
    if (static_cast<double>(report.errors) <= most) return;
    throw DataError(Problem{
        .what =
            fmt::format("{} of {} records are dirty, which is past errorLimit", report.errors, report.total),
        .outcome =
            fmt::format("The others were written. The dirty ones are kept in {}; see `edgemill rejects`.",
                        report.load.folder.string())});
  }

  DataxTranslation parts;
  std::vector<std::string> notes;

 private:
  Config root_;
  Config limit_;
};

// A rule's failure names its line in the job, and each table has its own copy of the rules.
void count_transformed(const Job& job, std::size_t rule, DataxReport& report) {
  report.has_transformers = true;
  report.transformed = report.load.counts.read;
  if (report.errors == 0) return;
  const Table rejects = Graph(report.load.folder).rejects();
  for (const auto& batch : *rejects) {
    const auto reasons =
        std::static_pointer_cast<arrow::StringArray>(batch.ValueOrDie()->GetColumnByName("reason"));
    for (const auto reason : *reasons) {
      int line = 0;
      if (!RE2::PartialMatch(reason.value_or(""), R"(^rule on line (\d+))", &line)) continue;
      const auto table =
          std::ranges::find_if(job.tables.rbegin(), job.tables.rend(),
                               [&](const TableMapping& each) { return each.rules[0].line <= line; });
      if (rule + 1 < table->rules.size() && line >= table->rules[rule + 1].line) continue;
      --report.transformed;
      if (line >= table->rules[rule].line) ++report.transformer_errors;
    }
  }
}

}  // namespace
}  // namespace edgemill::compat

namespace edgemill {

std::string translate_datax(const std::filesystem::path& file, const DataxOptions& options) {
  return compat::DataxJob(file, options, false).yaml();
}

DataxReport run_datax(const std::filesystem::path& file, const DataxOptions& options, LoadOptions loading) {
  const compat::DataxJob datax(file, options, true);
  Job job = parse_job(datax.yaml(), file.string() + " (as --emit-job prints it)", datax.parts.secrets);
  job.folder = ".";
  std::optional<compat::ScratchState> scratch;
  if (loading.state.empty()) loading.state = scratch.emplace(file).path();
  loading.reload = true;
  datax.parts.before();
  DataxReport report{load(job, loading)};
  datax.parts.after();
  std::ranges::copy(datax.notes, std::back_inserter(report.load.notes));
  const Counts& counts = report.load.counts;
  report.total = counts.read - counts.skipped;
  report.errors = counts.rejected;
  report.filtered = counts.skipped;
  if (scratch) scratch->is_kept = report.errors > 0;
  if (datax.parts.transformer_rule) compat::count_transformed(job, *datax.parts.transformer_rule, report);
  datax.judge(report);
  if (report.errors == 0) report.load.folder.clear();
  return report;
}

}  // namespace edgemill
