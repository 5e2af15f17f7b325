// A job's text for a reader who may edit it, but may not learn its passwords.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "edgemill/job.h"

namespace edgemill::workspace {

struct MaskedJob {
  std::string text;   // with ${hidden-CODE} for each password, also in comments
  Variables written;  // what stood in each one's place
};

// Throws UsageError if a password is written in a way that it cannot hide.
MaskedJob mask_passwords(const std::string& text, const std::string& file);
std::string restore_passwords(const std::string& text, const MaskedJob& saved);

// The first line on which a password that was put back would not be hidden again.
std::optional<std::int64_t> find_exposure(const std::string& edited, const std::string& restored,
                                          const std::string& file);

// 128 bits that nobody can guess.
std::string random_hex();

// A ${NAME} in a key or a value.
struct VariableUse {
  std::string name;
  std::string place;  // the keys above it, with * for a source's name
  std::string value;  // the whole of it, as written
  std::int64_t line = 0;

  // Whether it says where data is, or how to log in. No such value becomes a row.
  bool is_for_connecting() const;
  bool operator==(const VariableUse& other) const { return place == other.place && value == other.value; }
};

// Throws UsageError if the text is not YAML.
std::vector<VariableUse> find_variables(const std::string& text, const std::string& file);

// By its name, or by being a URL with a password.
bool looks_secret(const std::string& name, const std::string& value);

}  // namespace edgemill::workspace
