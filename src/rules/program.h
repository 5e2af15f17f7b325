// The rule language of docs/rules.md: checked against the columns of a source, and run on their arrays.
#pragma once

#include <span>

#include "core/source.h"
#include "core/types.h"
#include "edgemill/job.h"

namespace edgemill::rules {

struct Input {
  std::string name;
  Type type;  // the null type if nothing is known of it
  // The type is a guess from text, so a function that takes text may have the column as it was written.
  bool is_guess = false;
  // For a decimal that is read with places to spare: how many of them to keep where they are zeros.
  std::optional<int> least_scale;
};

struct Record {
  std::vector<Input> columns;
  bool is_open_ended = false;  // as in SourceDescription
};

// A column that the program needs. One may be needed in two types.
struct Read {
  std::string name;
  Type type;
};

// A column of the record once the rules have run.
struct Output {
  std::string name;
  std::string origin;        // the input that it was; empty for one that a rule added
  bool is_computed = false;  // if not, it is that input unchanged
  Type type;                 // of a computed one; null where no type holds all its values
  std::string doubt;         // why there is none
  // It comes as strings in ISO spellings, with lists and maps as JSON, and not in its own type.
  bool is_spelt = false;
};

struct Outcome {
  arrow::ArrayVector columns;  // by output; null for one that is not computed
  std::vector<std::int64_t> skipped;
  std::vector<RowFault> faults;
};

enum class Purpose {
  reshape,
  filter,  // a row is skipped unless the last rule's value is true
};

struct Code;

// Any number of threads may share one.
class Program {
 public:
  Program(std::span<const Rule> rules, const Record& record, Purpose purpose = Purpose::reshape);

  // Each has the rule's line and a mark, but no file. With any, the program cannot run.
  const std::vector<Problem>& mistakes() const;
  // False if a rule could not be read, so that the outputs mean nothing.
  bool is_understood() const;
  const std::vector<Read>& reads() const;
  const std::vector<Output>& outputs() const;

  // `columns` starts with one for each read. A row whose `live` is 0 is left alone; it, and any that is
  // skipped or rejected, is null in the outcome. Throws DataError if many rows go over the budget.
  Outcome run(std::span<const std::shared_ptr<arrow::Array>> columns,
              std::span<const std::uint8_t> live) const;

 private:
  std::shared_ptr<Code> code_;
};

}  // namespace edgemill::rules
