// Messages as rows. A message is a record for decode_records(), whose line is its offset.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/source.h"
#include "edgemill/job.h"

namespace edgemill::kafka {

bool is_delimited(const SourceSpec& spec);

// Reading resumes at `next_offset` after the last of them.
std::unique_ptr<Block> make_block(std::vector<Problem> messages, std::int64_t next_offset,
                                  std::shared_ptr<const SourceSpec> spec, ReadRequest request);

// No columns if no message is a row.
SourceDescription describe_messages(std::vector<Problem> messages, const SourceSpec& spec,
                                    const std::vector<std::string>& expected);

}  // namespace edgemill::kafka
