#include "compat/hugegraph/flags.h"

#include <sstream>

#include <arrow/util/uri.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "core/names.h"
#include "core/small_file.h"

namespace edgemill::compat {
namespace {

struct Form {
  const char* pattern;
  const char* description;
};

const std::map<std::string, Form>& known_flags() {
  static const auto flags = [] {
    std::map<std::string, Form> all;
    const auto add = [&](Form form, const char* names) {
      std::istringstream words(names);
      for (std::string name; words >> name;) all[name] = form;
    };
    add({"(?s).*", ""},
        "file schema graph graphspace host username password token trust-store-file trust-store-password "
        "into backend serializer scheduler-type short-id pd-peers pd-token "
        "meta-endpoints cluster route-type vertex-table-name edge-table-name hbase-zk-quorum hbase-zk-port "
        "hbase-zk-parent");
    add({"(?i)https?", "http or https"}, "protocol");
    add({"(?i)true|false", "true or false"},
        "clear-all-data incremental-mode failure-mode check-vertex print-progress test-mode dry-run "
        "batch-failure-fallback scatter-sources create-graph restore use-prefilter direct sink-type");
    add({R"(0*[1-9]\d{0,17})", "a whole number above 0"},
        "port batch-size batch-insert-threads single-insert-threads max-conn max-conn-per-route "
        "parallel-count parser-threads timeout");
    add({R"(\d{1,5})", "a whole number from 0"}, "retry-times retry-interval clear-timeout shutdown-timeout");
    add({R"(-1|0*[1-9]\d{0,17})", "a whole number above 0, or -1 for no limit"},
        "max-read-errors max-parse-errors max-insert-errors max-read-lines");
    add({R"(-1|\d{1,17})", "a whole number"},
        "start-file end-file vertex-edge-limit cdc-flush-interval cdc-sink-parallelism vertex-partitions "
        "edge-partitions");
    return all;
  }();
  return flags;
}

[[noreturn]] void refuse(std::string what, std::string fix = "see `edgemill hugegraph-loader --help`") {
  throw UsageError(Problem{.what = std::move(what), .fix = std::move(fix)});
}

}  // namespace

LoaderFlags::LoaderFlags(const LoaderArguments& arguments) {
  static const std::map<std::string, std::string> short_names = {
      {"-f", "file"}, {"-s", "schema"}, {"-g", "graph"}, {"-h", "host"}, {"-i", "host"}, {"-p", "port"}};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    // A stray word, or what follows =, may be a password.
    if (!arguments[i].starts_with('-'))
      refuse(fmt::format("argument {} is no flag, and follows none", i + 1));
    const std::string flag = arguments[i].substr(0, arguments[i].find('='));
    const std::string name =
        short_names.contains(flag) ? short_names.at(flag) : flag.substr(flag.starts_with("--") ? 2 : 0);
    if (!known_flags().contains(name)) {
      std::vector<std::string> names;
      for (const auto& [known, form] : known_flags()) names.push_back("--" + known);
      refuse("there is no option " + quote(flag), suggest(flag, names, "options"));
    }
    if (flag == arguments[i] && i + 1 == arguments.size())
      refuse(flag + " needs a value", "every flag takes one, as in --dry-run true");
    given_[name] = flag == arguments[i] ? arguments[++i] : arguments[i].substr(flag.size() + 1);
    if (const Form form = known_flags().at(name); !RE2::FullMatch(given_[name], form.pattern))
      refuse(fmt::format("{} must be {}", flag, form.description));
  }
  if (!has("file")) refuse("-f MAPPING.json is required");
  if (has("into") && text("into").empty()) refuse("--into is empty", "give a folder or a server's URL");
  if (is_on("incremental-mode") && is_on("failure-mode"))
    refuse("--incremental-mode and --failure-mode cannot both be true");
  if (is_on("clear-all-data") && (is_on("incremental-mode") || is_on("failure-mode")))
    refuse("--clear-all-data would wipe what this mode goes on from", "leave out one of them");
  for (const char* name : {"short-id", "pd-peers", "meta-endpoints", "restore", "create-graph", "direct",
                           "use-prefilter", "vertex-edge-limit"}) {
    if (has(name) && lower_case(text(name)) != "false" && text(name) != "-1")
      refuse(fmt::format("--{} is not supported", name), "docs/hugegraph-loader.md says what to do instead");
  }
}

std::string LoaderFlags::target() const {
  if (has("into")) return text("into");
  std::string scheme;
  std::string host;
  std::string port;
  if (!RE2::FullMatch(text("host", "localhost"), R"((?:(https?)://)?([\w.-]+|\[[\w:.]+\])(?::(\d+))?/?)",
                      &scheme, &host, &port))
    refuse("--host is no host's name or address");
  const std::string space = text("graphspace", "DEFAULT");
  return fmt::format("hugegraph{}://{}:{}/{}{}",
                     scheme == "https" || lower_case(text("protocol")) == "https" ? "+s" : "", host,
                     text("port", port.empty() ? "8080" : port),
                     space == "DEFAULT" ? "" : arrow::util::UriEscape(space) + '/',
                     arrow::util::UriEscape(text("graph", "hugegraph")));
}

std::map<std::string, std::string> LoaderFlags::client() const {
  std::map<std::string, std::string> client;
  if (target().find("://") == std::string::npos) return client;
  // Up to 1.5 --token is the password, and since then a JSON Web Token.
  const bool is_bearer = RE2::FullMatch(text("token"), R"(eyJ[\w-]*\.[\w-]+\.[\w-]+)");
  if (is_bearer) client["token"] = text("token");
  if (has("password") || (has("token") && !is_bearer)) client["password"] = text("password", text("token"));
  if (has("username") || (client.contains("password") && !has("into")))
    client["user"] = text("username", text("graph", "hugegraph"));
  for (const auto& [flag, setting] :
       {std::pair("batch-size", "batch"), {"batch-insert-threads", "writers"}, {"timeout", "timeout"}}) {
    if (has(flag)) client[setting] = std::to_string(std::min<std::int64_t>(number(flag, 0), 999'999));
  }
  // As long as all the original's pauses together.
  client["retry_seconds"] = std::to_string(std::min<std::int64_t>(
      number("retry-interval", 10) *
          ((std::int64_t{2} << std::min<std::int64_t>(number("retry-times", 3), 20)) - 2),
      999'999));
  if (!has("trust-store-file") || target().find("+s://") == std::string::npos) return client;
  if (read_small_file(text("trust-store-file")).find("BEGIN CERTIFICATE") == std::string::npos)
    refuse("--trust-store-file must be a PEM file, not a Java key store",
           "make one with: keytool -list -rfc -keystore FILE > trusted.pem");
  client["sslrootcert"] = std::filesystem::absolute(text("trust-store-file"));
  return client;
}

}  // namespace edgemill::compat
