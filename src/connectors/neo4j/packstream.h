// PackStream, the encoding of Bolt's messages.
#pragma once

#include <nlohmann/json.hpp>

#include "core/types.h"

namespace edgemill::neo4j {

// As JSON has it, but a blob, a date or a timestamp is a binary value that holds its text and has a Special
// as its subtype. A node or a relationship is an object of its properties, after some members that start with
// _.
using Value = nlohmann::ordered_json;
enum Special : std::uint8_t { blob = 1, date, timestamp };

class Packer {
 public:
  void null() { bytes += '\xC0'; }
  void integer(std::int64_t number);
  void text(std::string_view text);
  // These three are followed by their contents.
  void list(std::size_t size) { header(0x90, 0xD4, size); }
  void map(std::size_t size) { header(0xA0, 0xD8, size); }
  void structure(char tag, int fields) { (bytes += static_cast<char>(0xB0 + fields)) += tag; }

  void value(const Value& value);
  void cell(const arrow::Array& array, std::int64_t row);
  // As a property can hold it: a map, a record or a list of lists is JSON text.
  void property(const arrow::Array& array, std::int64_t row);

  std::string bytes;

 private:
  void header(int tiny, int first, std::size_t size);
  void big_endian(std::uint64_t number, int width);
  void real(double number);
};

// Whether Neo4j keeps such a value as a list.
bool is_flat_list(const arrow::DataType& type);

struct Message {
  char tag = 0;
  Value field;  // its first
};

// Throws std::out_of_range for bytes that are no message.
Message unpack(std::string_view bytes);

}  // namespace edgemill::neo4j
