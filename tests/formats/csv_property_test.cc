// Random delimited text against a byte-at-a-time parser, at many block sizes and on every instruction set.
#include <random>

#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "core/names.h"
#include "support/csv_reading.h"

namespace edgemill::test {
namespace {

using Cells = std::vector<std::optional<std::string>>;

std::string show_row(std::int64_t line, std::string_view text, const Cells& cells) {
  std::string shown = fmt::format("{} <{}>", line, printable(text));
  for (const auto& cell : cells) shown += cell ? " [" + printable(*cell) + "]" : " null";
  return shown + '\n';
}

// Prints a row with no cells where it is faulty.
class ReferenceParser {
 public:
  ReferenceParser(std::string_view text, const SourceSpec& spec)
      : rest_(text), spec_(spec), quote_(spec.quote.value_or("\"")) {}

  std::string parse() {
    std::string shown;
    while (!rest_.empty()) {
      const std::string_view start = rest_;
      const std::int64_t line = line_;
      Cells cells;
      is_faulty_ = false;
      is_blank_ = true;
      if (next_is(spec_.comment)) {
        while (!at_line_end()) step();
      } else {
        do {
          cells.push_back(cell());
          if (unclosed_line_ != 0) return shown + fmt::format("unclosed {}\n", unclosed_line_);
        } while (take(spec_.delimiter));
      }
      const std::string_view text = start.substr(0, start.size() - rest_.size());
      if (!rest_.empty()) step();
      if (is_faulty_ || cells.size() != spec_.header.size() || text.find('\xFF') != text.npos) cells.clear();
      if (!is_blank_) shown += show_row(line, text, cells);
    }
    return shown;
  }

 private:
  bool next_is(std::string_view mark) const { return !mark.empty() && rest_.starts_with(mark); }
  bool at_line_end() const { return rest_.empty() || next_is("\n") || next_is("\r"); }
  bool at_cell_end() const { return at_line_end() || next_is(spec_.delimiter); }

  bool take(std::string_view mark) {
    if (!next_is(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  std::string_view step() {
    line_ += at_line_end() ? 1 : 0;
    const std::string_view taken = rest_.substr(0, next_is("\r\n") ? 2 : 1);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::optional<std::string> cell() {
    std::string value;
    const std::int64_t opening_line = line_;
    const bool is_quoted = take(quote_);
    while (is_quoted) {
      if (take(quote_ + quote_)) {
        value += quote_;
      } else if (take(quote_)) {
        is_faulty_ |= !at_cell_end();
        if (!at_cell_end() && line_ > opening_line) unclosed_line_ = opening_line;
        break;
      } else if (rest_.empty()) {
        unclosed_line_ = opening_line;
        break;
      } else {
        value += step();
      }
    }
    while (!at_cell_end()) value += step();
    is_blank_ &= !is_quoted && value.find_first_not_of(" \t") == std::string::npos;
    if (!is_quoted && (value.empty() || value == "N")) return std::nullopt;
    return value;
  }

  std::string_view rest_;
  const SourceSpec& spec_;
  std::string quote_;
  std::int64_t line_ = 1;
  std::int64_t unclosed_line_ = 0;
  bool is_faulty_ = false;
  bool is_blank_ = true;
};

class RandomCsv {
 public:
  explicit RandomCsv(unsigned seed) : random_(seed) {
    spec.delimiter = pick({",", ",", ",", "\t", " ", "||", "§", "<=>"});
    spec.quote = pick({"\"", "\"", "\"", "'", ""});
    spec.comment = pick({"", "", "#", "//"});
    spec.spelling.null_values = {"N"};
    for (unsigned i = 1 + below(4); i > 0; --i) spec.header.push_back(fmt::format("c{}", i));
    // Rows padded with a delimiter throughout have a rule of their own, which these keep from applying.
    for (int i = 0; i < 100; ++i) text += "x\n";
    const unsigned noise = below(3) == 0 ? 1000 : 25;
    for (unsigned rows = below(25); rows > 0; --rows) {
      if (below(10) == 0) text += spec.comment + pieces() + "\n";
      for (std::size_t column = 0; column < spec.header.size(); ++column) {
        text += (column > 0 ? spec.delimiter : "") + cell() + (below(noise) == 0 ? piece() : "");
      }
      if (rows > 1 || below(2) == 0) text += pick({"\n", "\n", "\r\n", "\r", "\n\n"});
    }
  }

  SourceSpec spec;
  std::string text;

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }
  std::string word() {
    return pick({"", "N", "a", "é", "¢", "\\", "5" + *spec.quote, std::string(below(90), 'w')});
  }

  std::string piece() {
    if (below(40) == 0) return "\xFF";
    return pick(
        {word(), word(), spec.delimiter, *spec.quote, spec.comment, "\n", "\r\n", "\r", " ", "|", "<"});
  }

  std::string pieces() {
    std::string joined;
    for (unsigned count = below(5); count > 0; --count) joined += piece();
    return joined;
  }

  std::string cell() {
    if (spec.quote->empty() || below(2) == 0) return word();
    std::string quoted = *spec.quote;
    for (const char c : pieces()) quoted.append(c == spec.quote->front() ? 2 : 1, c);
    return quoted + *spec.quote;
  }

  std::mt19937 random_;
};

std::string read_and_show(const RandomCsv& csv, std::int64_t block_bytes) {
  ReadRequest request{.block_bytes = block_bytes};
  for (const std::string& name : csv.spec.header) request.columns.push_back({name, arrow::utf8()});
  const CsvResult result = read_all_csv(csv.text, csv.spec, request);
  std::string shown;
  for (const CsvRow& row : result.rows) shown += show_row(row.place.line, row.place.text, row.cells);
  return result.error ? shown + fmt::format("unclosed {}\n", result.error->line) : shown;
}

TEST(CsvProperty, MatchesTheReferenceAtAnyBlockSize) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const RandomCsv csv(seed);
    const std::string expected = ReferenceParser(csv.text, csv.spec).parse();
    for (const std::int64_t block_bytes : {1, 7, 64, 201, 1 << 20}) {
      ASSERT_EQ(read_and_show(csv, block_bytes), expected) << "seed " << seed << ", block " << block_bytes;
    }
  }
}

TEST(CsvProperty, MatchesTheReferenceOnEveryInstructionSet) {
  for (std::int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    const std::int64_t target = targets & -targets;
    hwy::SetSupportedTargetsForTest(targets);
    for (unsigned seed = 1000; seed < 1040; ++seed) {
      const RandomCsv csv(seed);
      EXPECT_EQ(read_and_show(csv, 500), ReferenceParser(csv.text, csv.spec).parse())
          << "seed " << seed << " on " << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

// The first 64 KiB are read at once to find the header, so only a longer text is refilled in mid-record.
TEST(CsvProperty, RefillsAnywhereInARecord) {
  for (unsigned seed = 2000; seed < 2012; ++seed) {
    RandomCsv csv(seed);
    csv.text.insert(0, std::string((64 << 10) - 300, 'p') + "\n");
    const std::string expected = ReferenceParser(csv.text, csv.spec).parse();
    for (const std::int64_t block_bytes : {1, 50}) {
      ASSERT_EQ(read_and_show(csv, block_bytes), expected) << "seed " << seed << ", block " << block_bytes;
    }
  }
}

}  // namespace
}  // namespace edgemill::test
