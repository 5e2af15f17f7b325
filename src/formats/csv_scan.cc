// The text is read as words of 64 bytes, each turned into bit masks of its quotes, delimiters and line
// breaks. A running exclusive-or of the quotes marks the bytes inside quoted cells. That is only right if
// every quote counts, so a quote that would open a cell anywhere but at its start is dropped from the mask
// and the word is redone; comment lines are handled in the same loop. Tests compare with a byte-at-a-time
// parser.
//
// G. Langdale and D. Lemire, "Parsing gigabytes of JSON per second", The VLDB Journal 28(6), 2019.
#include "formats/csv_scan.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv_scan.cc"
// Their newer instructions do nothing for this scan, and each target costs compile time.
#define HWY_DISABLED_TARGETS (HWY_AVX10_2 | HWY_AVX3_SPR | HWY_AVX3_ZEN4 | HWY_AVX3_DL | HWY_SSSE3)
#include <hwy/foreach_target.h>  // NOLINT(bugprone-suspicious-include)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace edgemill::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// One bit for each byte of a word, the first byte lowest.
using Mask = std::uint64_t;
constexpr std::size_t word_bytes = 64;

HWY_INLINE Mask find_byte(const char* word, char byte) {
  const hn::CappedTag<std::uint8_t, word_bytes> tag;
  const auto wanted = hn::Set(tag, static_cast<std::uint8_t>(byte));
  Mask found = 0;
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < word_bytes; i += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(word) + i);
    found |= hn::BitsFromMask(tag, hn::Eq(bytes, wanted)) << i;
  }
  return found;
}

HWY_INLINE Mask running_xor(Mask mask) {
  HWY_UNROLL(6)
  for (int shift = 1; shift < 64; shift *= 2) mask ^= mask << shift;
  return mask;
}

HWY_INLINE Mask lowest(Mask mask) { return mask & (0 - mask); }
HWY_INLINE int first_index(Mask mask) { return std::countr_zero(mask); }
HWY_INLINE int last_index(Mask mask) { return 63 - std::countl_zero(mask); }

// The bytes that follow those of `mask`, given the mask of the word before.
HWY_INLINE Mask after(Mask mask, Mask before) { return mask << 1 | before >> 63; }

struct Word {
  Mask returns = 0;
  Mask breaks = 0;  // CR and LF
  Mask delimiter_starts = 0;
  Mask delimiter_ends = 0;
  Mask quotes = 0;
  Mask quoted = 0;  // from an opening quote up to its closing one
  Mask closing = 0;
  Mask commented = 0;
};

// Reads a text word by word. A `General` scanner also knows long delimiters and comments.
template <bool General>
class Scanner {
 public:
  HWY_INLINE Scanner(std::string_view text, const CsvDialect& dialect)
      : text_(text),
        dialect_(dialect),
        delimiter_(dialect.delimiter[0]),
        quote_(dialect.quote.value_or('"')),
        quoting_(dialect.quote ? ~Mask{0} : 0) {}

  // Calls sink.word(base, cell ends, record ends, line ends) for each word, and
  // sink.text_after_quote(position).
  template <class Sink>
  HWY_INLINE void run(Sink& sink) {
    Word before{.breaks = Mask{1} << 63};
    std::array<char, word_bytes> tail{};
    for (std::size_t base = 0; base < text_.size() && !runaway_end_; base += word_bytes) {
      const char* bytes = text_.data() + base;
      Mask valid = ~Mask{0};
      if (const std::size_t left = text_.size() - base; HWY_UNLIKELY(left < word_bytes)) {
        bytes = static_cast<const char*>(std::memcpy(tail.data(), bytes, left));
        valid = (Mask{1} << left) - 1;
      }
      Word word;
      word.returns = find_byte(bytes, '\r');
      const Mask feeds = find_byte(bytes, '\n');
      word.breaks = word.returns | feeds;
      word.delimiter_starts = word.delimiter_ends = find_byte(bytes, delimiter_);
      word.quotes = find_byte(bytes, quote_) & quoting_;
      if constexpr (General) match_delimiters(base, word);
      if (General || (word.quotes | (before.quoted | before.closing) >> 63) != 0) {
        resolve_quotes(base, bytes, before, word);
        valid &= check_closing_quotes(base, before, word, valid, sink);
      }
      const Mask outside = valid & ~(word.quoted | word.commented);
      sink.word(base, (word.breaks | word.delimiter_ends) & outside, word.breaks & outside,
                word.returns | (feeds & ~after(word.returns, before.returns)));
      before = word;
    }
    is_open_ = before.quoted >> 63 != 0;
  }

  HWY_INLINE bool has_quoted_cells() const { return opened_ != 0; }
  HWY_INLINE bool has_doubled_quotes() const { return doubled_ != 0; }
  HWY_INLINE std::optional<std::size_t> runaway_end() const { return runaway_end_; }
  HWY_INLINE std::optional<std::size_t> open_quote() const {
    return is_open_ || runaway_end_ ? std::optional(last_opening_) : std::nullopt;
  }

 private:
  // Narrows the matches of the delimiter's first byte to whole delimiters that do not overlap.
  HWY_INLINE void match_delimiters(std::size_t base, Word& word) {
    const std::size_t size = dialect_.delimiter.size();
    if (size == 1) return;
    const auto last_byte = [&] {
      return delimiter_end_ > base && delimiter_end_ <= base + word_bytes
                 ? Mask{1} << (delimiter_end_ - 1 - base)
                 : 0;
    };
    word.delimiter_ends = last_byte();
    for (Mask rest = std::exchange(word.delimiter_starts, 0); rest != 0; rest &= rest - 1) {
      const std::size_t at = base + first_index(rest);
      if (at < delimiter_end_ || at >= text_.size() || !text_.substr(at).starts_with(dialect_.delimiter))
        continue;
      delimiter_end_ = at + size;
      word.delimiter_starts |= lowest(rest);
      word.delimiter_ends |= last_byte();
    }
  }

  HWY_INLINE Mask find_comments(std::size_t base, const char* bytes, Mask line_starts) const {
    if (dialect_.comment.empty()) return 0;
    Mask found = 0;
    for (Mask rest = line_starts & find_byte(bytes, dialect_.comment[0]); rest != 0; rest &= rest - 1) {
      const std::size_t at = base + first_index(rest);
      if (at < text_.size() && text_.substr(at).starts_with(dialect_.comment)) found |= lowest(rest);
    }
    return found;
  }

  static HWY_INLINE void comment_out(Mask start, Word& word) {
    word.commented |= lowest(word.breaks & (0 - start)) - start;
    word.quotes &= ~word.commented;
  }

  HWY_INLINE void resolve_quotes(std::size_t base, const char* bytes, const Word& before, Word& word) const {
    Mask comments = 0;
    if constexpr (General) {
      comments = find_comments(base, bytes, after(word.breaks, before.breaks));
      if (before.commented >> 63 != 0) comment_out(1, word);
    }
    const Mask cell_starts = after(word.breaks | word.delimiter_ends, before.breaks | before.delimiter_ends);
    while (true) {
      word.quoted = running_xor(word.quotes) ^ (0 - (before.quoted >> 63));
      word.closing = word.quotes & ~word.quoted;
      const Mask literal = word.quotes & word.quoted & ~(cell_starts | after(word.closing, before.closing));
      // Only what precedes the first surprise is known to be right.
      const Mask first = lowest(literal | (comments & ~word.quoted));
      if (HWY_LIKELY(first == 0)) return;
      word.quotes &= ~first;
      if ((comments & first) != 0) comment_out(first, word);
      comments &= ~first;
    }
  }

  // Returns the bytes before any runaway end.
  template <class Sink>
  HWY_INLINE Mask check_closing_quotes(std::size_t base, const Word& before, const Word& word, Mask valid,
                                       Sink& sink) {
    const Mask after_closing = after(word.closing, before.closing);
    const Mask openings = word.quotes & word.quoted & ~after_closing;
    opened_ |= openings;
    doubled_ |= after_closing & word.quotes;
    Mask texts = after_closing & ~(word.quotes | word.breaks | word.delimiter_starts) & valid;
    for (; HWY_UNLIKELY(texts != 0); texts &= texts - 1) {
      const Mask earlier = lowest(texts) - 1;
      if ((openings & earlier) != 0) last_opening_ = base + last_index(openings & earlier);
      const std::size_t at = base + first_index(texts);
      if (text_.substr(last_opening_, at - last_opening_).find_first_of("\r\n") != std::string_view::npos) {
        runaway_end_ = at;
        return earlier;
      }
      sink.text_after_quote(at);
    }
    if (openings != 0) last_opening_ = base + last_index(openings);
    return valid;
  }

  std::string_view text_;
  const CsvDialect& dialect_;
  char delimiter_;
  char quote_;
  Mask quoting_;
  Mask opened_ = 0;
  Mask doubled_ = 0;
  std::size_t delimiter_end_ = 0;
  std::size_t last_opening_ = 0;
  bool is_open_ = false;
  std::optional<std::size_t> runaway_end_;
};

class CutSink {
 public:
  HWY_INLINE void word(std::size_t base, Mask /*cell_ends*/, Mask record_ends, Mask line_ends) {
    lines_ += std::popcount(line_ends);
    if (record_ends == 0) return;
    const int last = last_index(record_ends);
    cut.size = base + last + 1;
    cut.lines = lines_ - std::popcount(line_ends >> last >> 1);
  }
  HWY_INLINE void text_after_quote(std::size_t /*position*/) {}

  CsvCut cut;

 private:
  std::int64_t lines_ = 0;
};

class TokenSink {
 public:
  HWY_INLINE explicit TokenSink(CsvTokens& tokens) : tokens_(tokens) {
    make_room();
    ends_[0] = -1;
    first_cells_[0] = 0;
    tokens.after_quotes.clear();
  }

  HWY_INLINE void word(std::size_t base, Mask cell_ends, Mask record_ends, Mask /*line_ends*/) {
    if (HWY_UNLIKELY(cells_ + word_bytes >= room_)) make_room();
    const auto first_cell = static_cast<std::int32_t>(cells_);
    records_ += for_each_bit<2>(record_ends, first_cells_ + records_ + 1, [&](Mask rest) HWY_ATTR {
      return first_cell + std::popcount(cell_ends & (rest ^ (rest - 1)));
    });
    cells_ += for_each_bit<4>(cell_ends, ends_ + cells_ + 1, [&](Mask rest) HWY_ATTR {
      return static_cast<std::int32_t>(base) + first_index(rest);
    });
  }
  HWY_INLINE void text_after_quote(std::size_t position) {
    tokens_.after_quotes.push_back(static_cast<std::int32_t>(position));
  }
  HWY_INLINE std::int32_t record_count() const { return static_cast<std::int32_t>(records_); }

 private:
  // Writes a value for each bit. Going by steps writes some junk past the end, but the loop's exit becomes
  // predictable.
  template <int Step, class Value>
  static HWY_INLINE int for_each_bit(Mask mask, std::int32_t* out, Value value) {
    const int count = std::popcount(mask);
    do {
      HWY_UNROLL(4)
      for (int i = 0; i < Step; ++i, mask &= mask - 1) *out++ = value(mask);
    } while (mask != 0);
    return count;
  }

  HWY_INLINE void make_room() {
    room_ = std::max(tokens_.ends.size(), 2 * (cells_ + word_bytes));
    tokens_.ends.resize(room_);
    tokens_.first_cells.resize(room_);
    ends_ = tokens_.ends.data();
    first_cells_ = tokens_.first_cells.data();
  }

  CsvTokens& tokens_;
  std::int32_t* ends_ = nullptr;
  std::int32_t* first_cells_ = nullptr;
  std::size_t room_ = 0;
  std::size_t cells_ = 0;
  std::size_t records_ = 0;
};

template <bool General>
CsvCut cut_with(std::string_view text, const CsvDialect& dialect) {
  Scanner<General> scanner(text, dialect);
  CutSink sink;
  scanner.run(sink);
  return {sink.cut.size, sink.cut.lines, scanner.open_quote(), scanner.runaway_end()};
}

template <bool General>
void tokenise_with(std::string_view text, const CsvDialect& dialect, CsvTokens& tokens) {
  Scanner<General> scanner(text, dialect);
  TokenSink sink(tokens);
  scanner.run(sink);
  tokens.record_count = sink.record_count();
  tokens.has_quoted_cells = scanner.has_quoted_cells();
  tokens.has_doubled_quotes = scanner.has_doubled_quotes();
}

bool is_general(const CsvDialect& dialect) {
  return dialect.delimiter.size() > 1 || !dialect.comment.empty();
}

CsvCut cut(std::string_view text, const CsvDialect& dialect) {
  return (is_general(dialect) ? cut_with<true> : cut_with<false>)(text, dialect);
}

void tokenise(std::string_view text, const CsvDialect& dialect, CsvTokens& tokens) {
  (is_general(dialect) ? tokenise_with<true> : tokenise_with<false>)(text, dialect, tokens);
}

}  // namespace
}  // namespace edgemill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace edgemill {

HWY_EXPORT(cut);       // NOLINT(readability-identifier-naming)
HWY_EXPORT(tokenise);  // NOLINT(readability-identifier-naming)

CsvCut cut_csv(std::string_view text, const CsvDialect& dialect) {
  return HWY_DYNAMIC_DISPATCH(cut)(text, dialect);
}

void tokenise_csv(std::string_view text, const CsvDialect& dialect, CsvTokens& tokens) {
  HWY_DYNAMIC_DISPATCH(tokenise)(text, dialect, tokens);
}

}  // namespace edgemill
#endif
