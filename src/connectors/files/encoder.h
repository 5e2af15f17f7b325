// From UTF-8 to the encoding of a file that is written.
#pragma once

#include <iconv.h>

#include <memory>
#include <string>

#include "core/names.h"

namespace edgemill {

class Encoder {
 public:
  // check_encoding() must have passed the name.
  explicit Encoder(const std::string& encoding)
      : handle_(iconv_open(fold_name(encoding) == "utf-16" ? "UTF-16LE" : encoding.c_str(), "UTF-8"),
                iconv_close) {}

  // Re-encodes the text from `start` on. Removes it and returns false if the encoding lacks a character.
  bool convert(std::string& text, std::size_t start) const {
    std::string given = text.substr(start);
    text.resize(start + 4 * given.size());
    char* in = given.data();
    char* out = text.data() + start;
    std::size_t in_left = given.size();
    std::size_t out_left = 4 * given.size();
    const bool is_exact = iconv(handle_.get(), &in, &in_left, &out, &out_left) == 0;
    text.resize(is_exact ? text.size() - out_left : start);
    return is_exact;
  }

 private:
  std::unique_ptr<void, decltype(&iconv_close)> handle_;
};

}  // namespace edgemill
