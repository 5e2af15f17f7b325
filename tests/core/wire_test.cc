#include "core/wire.h"

#include <any>
#include <bitset>
#include <deque>
#include <functional>
#include <span>
#include <unordered_map>

#include <gmock/gmock.h>

#include "edgemill/graph_view.h"

namespace edgemill::test {
namespace {

struct Tree {
  std::string name;
  std::vector<Tree> children;
  bool operator==(const Tree&) const = default;
};

struct Packed {
  unsigned low : 3;
  int counts[40];
  bool operator==(const Packed&) const = default;
};

struct Mixed {
  std::variant<int, std::string> either;
  std::unordered_map<std::string, std::deque<Packed>> lists;
  std::tuple<std::vector<bool>, std::array<std::string, 2>, std::optional<Tree>, std::bitset<70>> rest;
  bool operator==(const Mixed&) const = default;
};

class Hidden {
 public:
  explicit Hidden(std::string text = "") : text_(std::move(text)) {}
  bool operator==(const Hidden&) const = default;

 protected:
  std::string text_;
};

struct Shown : Hidden {
  using Hidden::Hidden;
  auto members() { return std::tie(text_); }
};

TEST(Wire, GivesBackWhatWentIn) {
  const Mixed mixed{"text", {{"a", {{5, {1, 2}}}}}, {{true, false}, {"x", ""}, Tree{"root", {{"leaf"}}}, 9}};
  EXPECT_EQ(from_wire<Mixed>(to_wire(mixed)), mixed);
  EXPECT_EQ(from_wire<Shown>(to_wire(Shown("secret"))), Shown("secret"));
  EXPECT_THROW(from_wire<Mixed>(to_wire(mixed).substr(0, 30)), IoError);
}

struct Derived : Tree {
  std::string more;
};

struct WithArray {
  std::string name;
  int counts[2];
};

struct WithBits {
  std::string name;
  unsigned flag : 1;
};

struct Club {
  Hidden name;
  std::vector<int> members() const { return {}; }
};

struct Nested {
  int number;
  Edge edge;
};

// A program that uses these must still compile, since it may never run on several ranks.
template <class T>
class Unsendable : public testing::Test {};
using Kinds =
    testing::Types<const char*, std::string_view, std::span<int>, Nested, Hidden, Derived, WithArray,
                   WithBits, Club, std::shared_ptr<int>, std::any, std::pair<int, std::function<void()>>>;
TYPED_TEST_SUITE(Unsendable, Kinds);

TYPED_TEST(Unsendable, IsRefused) { EXPECT_THROW(from_wire<TypeParam>(to_wire(TypeParam())), UsageError); }

}  // namespace
}  // namespace edgemill::test
