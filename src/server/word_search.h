#pragma once

#include <algorithm>
#include <deque>
#include <sstream>
#include <string>

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <re2/re2.h>

namespace edgemill::server {

// Finds the rows whose text columns have every one of some words, in any letter case.
class WordSearch {
 public:
  explicit WordSearch(const std::string& query) {
    constexpr std::size_t most_bytes = 1000;
    RE2::Options options(RE2::Quiet);
    options.set_literal(true);
    options.set_case_sensitive(false);
    std::istringstream words(query.substr(0, most_bytes));
    for (std::string word; words >> word;) words_.emplace_back(word, options);
  }

  bool matches(const arrow::RecordBatch& batch, std::int64_t row) const {
    return std::ranges::all_of(words_, [&](const RE2& word) {
      return std::ranges::any_of(batch.columns(), [&](const auto& column) {
        return column->type_id() == arrow::Type::STRING &&
               RE2::PartialMatch(static_cast<const arrow::StringArray&>(*column).GetView(row), word);
      });
    });
  }

 private:
  std::deque<RE2> words_;
};

}  // namespace edgemill::server
