// One decoder for each dataFormat; docs/redis.md has their rules.
#pragma once

#include "connectors/redis/cells.h"
#include "connectors/redis/page.h"

namespace edgemill::redis {

// Use it from one thread at a time.
class Decoder {
 public:
  virtual ~Decoder() = default;
  // Takes a row's key (cell 0) or value (cell 1) from a padded page. Returns why it is corrupt, or nothing.
  virtual std::string open(const Page& page, std::size_t row, std::size_t cell) = 0;
  // Adds that record's value for the column. Or it adds nothing, and returns why.
  virtual std::string add(Cells& cells) = 0;

 protected:
  static std::string misfit(std::string_view text, const Cells& cells);
};

// The group must outlive it.
std::unique_ptr<Decoder> make_decoder(const Group& group);
std::unique_ptr<Decoder> make_json_decoder();
std::unique_ptr<Decoder> make_avro_decoder(const Group& group);

}  // namespace edgemill::redis
