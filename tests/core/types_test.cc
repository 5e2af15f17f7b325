#include "core/types.h"

#include <arrow/type.h>
#include <gmock/gmock.h>

#include "edgemill/error.h"

namespace edgemill {
namespace {

TEST(Types, NamesSurviveParsing) {
  for (const char* name : {"string", "uuid", "timestamp", "decimal(38,0)", "set<date>", "list<map<blob>>",
                           "record<a: int32, `b ``c```: list<bool>>"}) {
    EXPECT_EQ(type_name(*parse_type(name)), name);
  }
}

TEST(Types, WrongNamesGetAFix) {
  const std::pair<const char*, const char*> cases[] = {{"strnig", "did you mean \"string\"?"},
                                                       {"double", "did you mean \"float64\"?"},
                                                       {"decimal(39,2)", "1 to 38 digits"},
                                                       {"list", "list<string>"}};
  for (const auto& wrong : cases) {
    EXPECT_THAT([&] { parse_type(wrong.first); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(wrong.second)));
  }
}

}  // namespace
}  // namespace edgemill
