// Nutch's conf folder.
#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/names.h"
#include "core/parse.h"
#include "edgemill/inject.h"
#include "formats/properties.h"
#include "formats/xml_file.h"

namespace edgemill {
namespace {

namespace fs = std::filesystem;
using NutchProperties = std::map<std::string, std::string>;

void add_site_properties(const fs::path& file, NutchProperties& properties) {
  const XmlFile xml(file);
  for (const pugi::xml_node property : xml.root().children("property"))
    properties.emplace(trim_blanks(property.child_value("name")), trim_blanks(property.child_value("value")));
}

void read_gora_properties(const fs::path& file, RecordStoreOptions& store) {
  const auto lines = read_properties(file);
  const auto setting = [&](const std::string& name) -> std::string {
    for (const char* owner : {"SqlStore", "sqlstore", "DataStoreBase", "datastorebase", "datastore"}) {
      if (const auto found = lines.find(fmt::format("gora.{}.{}", owner, name)); found != lines.end())
        return found->second.value;
    }
    return "";
  };
  store.url = setting("jdbc.url");
  if (!setting("jdbc.user").empty() && store.url.find("sqlite:") == std::string::npos)
    store.client = {{"user", setting("jdbc.user")}, {"password", setting("jdbc.password")}};
  if (!setting("mapping.file").empty()) store.mapping = file.parent_path() / setting("mapping.file");
  store.table = setting("schema.name");
  store.creates_table = fold_name(setting("autocreateschema")) != "false";
}

}  // namespace

InjectOptions read_nutch_settings(const fs::path& folder, const NutchProperties& given) {
  const std::vector<std::string> known = {"db.score.injected",      "db.fetch.interval.default",
                                          "storage.schema.webpage", "storage.crawl.id",
                                          "urlfilter.regex.file",   "urlnormalizer.regex.file"};
  for (const auto& [name, value] : given) {
    if (std::ranges::count(known, name) == 0)
      throw UsageError(Problem{.what = quote(name) + " has no effect on injecting",
                               .fix = suggest(name, known, "properties")});
  }
  std::error_code ignored;
  if (!folder.empty() && !fs::is_directory(folder, ignored))
    throw UsageError(
        Problem{.file = folder, .what = "there is no such folder", .fix = "give Nutch's conf folder"});
  const auto if_present = [&](const char* name) {
    return !folder.empty() && fs::exists(folder / name, ignored) ? folder / name : fs::path();
  };
  NutchProperties properties = given;
  InjectOptions options{.store = {.mapping = if_present("gora-sql-mapping.xml")},
                        .filter = if_present("regex-urlfilter.txt"),
                        .normalizer = if_present("regex-normalize.xml")};
  if (const fs::path site = if_present("nutch-site.xml"); !site.empty())
    add_site_properties(site, properties);
  if (const fs::path gora = if_present("gora.properties"); !gora.empty())
    read_gora_properties(gora, options.store);
  const auto read_number = [&](const std::string& name, auto& value) {
    if (properties.contains(name) && !RE2::FullMatch(properties.at(name), "(.+)", &value))
      throw UsageError(Problem{
          .what = fmt::format("{} is {}, which is no such number", name, quote(properties.at(name)))});
  };
  read_number(known[0], options.score);
  read_number(known[1], options.fetch_interval);
  if (properties.contains(known[2])) options.store.table = properties.at(known[2]);
  options.store.crawl_id = properties[known[3]];
  if (properties.contains(known[4])) options.filter = folder / properties.at(known[4]);
  if (properties.contains(known[5])) options.normalizer = folder / properties.at(known[5]);
  return options;
}

}  // namespace edgemill
