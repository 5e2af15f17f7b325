// Nutch's inject job; see docs/records.md.
#pragma once

#include "edgemill/records.h"

namespace edgemill {

struct InjectOptions {
  RecordStoreOptions store;
  std::filesystem::path filter;      // a regex-urlfilter.txt; empty: Nutch's rules
  std::filesystem::path normalizer;  // a regex-normalize.xml; likewise
  float score = 1;
  std::int32_t fetch_interval = 2'592'000;
  bool overwrites = false;  // the crawl state of a page that is there
  std::stop_token stop;
  std::function<void(const Problem&)> on_reject;
};

// Every line but a comment counts in one of the first three.
struct InjectReport {
  std::int64_t injected = 0;
  std::int64_t filtered = 0;
  std::int64_t rejected = 0;  // it does not fit the table
  std::int64_t kept = 0;      // of the injected: those whose page was there, and stays as it was
  std::string table;
  std::vector<std::string> notes;
};

// The seeds are files, folders or "-". It commits as it goes, and is safe to repeat.
InjectReport inject(const std::vector<std::string>& seeds, const InjectOptions& options);

// The options that Nutch's conf folder, if any, and these properties of Nutch's stand for.
InjectOptions read_nutch_settings(const std::filesystem::path& folder,
                                  const std::map<std::string, std::string>& properties = {});

// The key of a page, which is its URL with the host reversed. Unset if it is no URL. Normalising is by
// Nutch's own rules.
std::optional<std::string> nutch_key(std::string_view url, bool normalizes = false);

}  // namespace edgemill
