#include "core/wire.h"

#include "edgemill/error.h"

namespace edgemill::detail {

void refuse_to_send() {
  throw UsageError(Problem{
      .what =
          "one of the program's types cannot go to another rank: it holds an address, or hides its fields",
      .fix = "use numbers, strings, containers and plain structs, or give the class "
             "`auto members() { return std::tie(...); }`"});
}

void throw_cut_short() {
  throw IoError(Problem{.what = "a message from another process is cut short",
                        .fix = "run the same release, and the same program, on every machine"});
}

}  // namespace edgemill::detail
