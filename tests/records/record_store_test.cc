// On SQLite, or on the database that EDGEMILL_TEST_DATABASE names.
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <random>

#include <gmock/gmock.h>

#include "edgemill/inject.h"
#include "support/scratch_folder.h"

namespace edgemill {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Map = FieldValue::Map;

class Records : public testing::Test {
 protected:
  Records() {
    const char* url = std::getenv("EDGEMILL_TEST_DATABASE");
    options_ = {.url = url != nullptr ? url : "sqlite:" + (folder_.path() / "records.db").string(),
                .schema = folder_.path() / "user.avsc",
                .mapping = folder_.path() / "mapping.xml",
                .table = testing::UnitTest::GetInstance()->current_test_info()->name()};
    std::ofstream(options_.schema) << R"({"type": "record", "name": "User", "namespace": "a", "fields": [
      {"name": "name", "type": "string"}, {"name": "age", "type": "long"}, {"name": "score", "type": ["null", "double"]},
      {"name": "on", "type": "boolean"}, {"name": "tags", "type": {"type": "map", "values": ["int", "bytes"]}}]})";
    std::ofstream(options_.mapping) << R"(<gora-orm><class name="a.User" keyClass="java.lang.String">
      <primarykey column="key" length="20"/><field name="name" column="full name" length="5"/>
      <field name="age" column="age"/><field name="score" column="score"/><field name="on" column="on"/>
      <field name="tags" column="tags" jdbc-type="MEDIUMBLOB"/></class></gora-orm>)";
  }

  std::map<std::string, Map> contents(RecordStore& store, const RecordQuery& query = {}) {
    std::map<std::string, Map> all;
    store.query(query, [&](const std::string& key, const Record& record) {
      EXPECT_TRUE(all.empty() || all.rbegin()->first < key);
      all[key] = record.fields();
    });
    return all;
  }

  test::ScratchFolder folder_;
  RecordStoreOptions options_;
};

TEST_F(Records, FollowAModel) {
  std::seed_seq seed{5};
  std::mt19937 dice(seed);
  const std::vector<std::string> starts = {"a", "A", "a ", "é", "🦊", "'\\"};
  const auto any_key = [&] { return starts[dice() % starts.size()] + std::to_string(dice() % 150); };
  const Map initial = {{"name", {}}, {"age", 0}, {"score", {}}, {"on", false}, {"tags", Map()}};
  options_.buffer_bytes = 100'000;
  RecordStore store(options_);
  std::map<std::string, Map> model;
  for (int step = 0; step < 6000; ++step) {
    const std::string key = any_key();
    const std::string other = any_key();
    const auto first = model.lower_bound(key);
    const auto end = other < key ? first : model.upper_bound(other);
    const unsigned choice = dice() % 1000;
    if (choice < 950) {
      const Map values = {{"name", "🦊\t" + std::to_string(step % 999)},
                          {"age", step % 3 - 1},
                          {"score", step % 2 == 0 ? FieldValue() : FieldValue(step / 7.0)},
                          {"on", step % 5 == 0},
                          {"tags", Map{{"n", step}, {"é", std::string("\0\xFF", 2)}}}};
      Record record;
      for (const auto& [field, value] : values) {
        if (dice() % 8 != 0)
          model.try_emplace(key, initial).first->second[field] = record.edit(field) = value;
      }
      store.put(key, record);
    } else if (choice < 975) {
      const auto found = store.get(key);
      ASSERT_TRUE(model.contains(key) ? found && found->fields() == model[key] && found->changed().empty()
                                      : !found)
          << key;
    } else if (choice < 985) {
      ASSERT_EQ(store.remove(key), model.erase(key) > 0);
    } else if (choice < 992) {
      ASSERT_TRUE(contents(store, {key, other}) == decltype(model)(first, end)) << key << " to " << other;
    } else if (choice < 993) {
      ASSERT_EQ(store.remove(RecordQuery{key, other}), std::distance(first, end));
      model.erase(first, end);
    } else if (choice < 995) {
      store.remove(RecordQuery{key, other, {"tags"}});
      for (auto each = first; each != end; ++each) each->second["tags"] = Map();
    } else {
      store.flush();
    }
  }
  store.close();
  RecordStore again(options_);
  EXPECT_GT(model.size(), 500);
  EXPECT_TRUE(contents(again) == model);
  EXPECT_EQ(contents(again, {.fields = {"age"}, .limit = 3}).rbegin()->second.size(), 1);
}

TEST_F(Records, WriteOnlyWhatChanged) {
  RecordStore store(options_);
  RecordStore other(options_);
  store.put("k", Record().set("name", "Ada").set("age", 36));
  store.flush();
  Record stale = store.get("k").value();
  other.put("k", Record().set("name", "Bo"));
  other.flush();
  store.put("k", stale.set("age", 37));
  store.put("unchanged", Record());
  store.flush();
  EXPECT_EQ(other.get("k").value()["name"].as<std::string>(), "Bo");
  EXPECT_EQ(other.get("k").value()["age"].as<std::int64_t>(), 37);
  EXPECT_FALSE(other.get("unchanged"));
}

TEST_F(Records, RefuseWhatWouldBeCut) {
  RecordStore store(options_);
  EXPECT_THAT([&] { store.put("k", Record().set("age", 1).set("name", "abcde ")); },
              ThrowsMessage<DataError>(HasSubstr(R"(column "name": 6 characters are too long for its 5)")));
  EXPECT_THROW(store.put(std::string(21, 'k'), Record().set("age", 1)), DataError);
  EXPECT_THROW(store.put("k", Record().set("age", "old")), DataError);
  EXPECT_THROW(store.put("k", Record().set("nmae", "x")), UsageError);
  EXPECT_TRUE(contents(store).empty());
}

TEST_F(Records, FlushAllOrNothing) {
  std::ofstream(options_.mapping) << R"(<gora-orm><class name="a.User"><primarykey column="id"/>
    <field name="age" column="age" jdbc-type="BIGINT NOT NULL"/><field name="score" column="score"/></class></gora-orm>)";
  RecordStore store(options_);
  store.put("a", Record().set("age", 1));
  store.flush();
  store.remove("a");
  store.put("b", Record().set("age", 1));
  store.put("c", Record().set("age", {}).set("score", 1.0));
  EXPECT_THAT([&] { store.close(); }, ThrowsMessage<IoError>(HasSubstr("undone")));
  RecordStore again(options_);
  EXPECT_THAT(contents(again), testing::ElementsAre(testing::Key("a")));
}

TEST_F(Records, ReportALossAgainOnClosing) {
  std::ofstream(options_.mapping) << R"(<gora-orm><class name="a.User"><primarykey column="id"/>
    <field name="age" column="age" jdbc-type="BIGINT NOT NULL"/></class></gora-orm>)";
  RecordStore store(options_);
  store.put("a", Record().set("age", {}));
  EXPECT_THROW(store.get("a"), IoError);
  store.put("b", Record().set("age", 1));
  EXPECT_THROW(store.close(), IoError);
  EXPECT_FALSE(RecordStore(options_).get("b"));
}

TEST_F(Records, SurviveAKillOnceFlushed) {
  options_.buffer_bytes = 1;
  const auto write_and_die = [&] {
    RecordStore store(options_);
    store.put("flushed", Record().set("age", 1));
    store.flush();
    store.put("sent", Record().set("age", 2));
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(write_and_die(), testing::KilledBySignal(SIGKILL), "");
  RecordStore store(options_);
  EXPECT_THAT(contents(store), testing::ElementsAre(testing::Key("flushed")));
}

TEST(NutchKey, ReversesTheHost) {
  const std::map<std::string, std::string> keys = {
      {"http://www.example.com/", "com.example.www:http/"},
      {"https://docs.example.org:8443/a/b.html?x=1&y=2", "org.example.docs:https:8443/a/b.html?x=1&y=2"},
      {"http://example.com", "com.example:http"},
      {"http://example.com?q=1", "com.example:http/?q=1"},
      {"http://example.com:80/", "com.example:http:80/"},
      {"HTTP://WWW.Example.COM/Path", "COM.Example.WWW:http/Path"},
      {"http://user:pw@example.com/a#top", "com.example:http/a"},
      {"http://192.0.2.10/x", "10.2.0.192:http/x"},
      {"file:///srv/a.txt", ":file/srv/a.txt"},
      {"http://a..example.com./p", "com.example.a:http/p"},
      {"http://[::ffff:192.0.2.1]:81/", "[::ffff:192.0.2.1]:http:81/"}};
  for (const auto& [url, key] : keys) EXPECT_EQ(nutch_key(url), key);
  EXPECT_EQ(nutch_key("http://example.com:x/"), std::nullopt);
}

}  // namespace
}  // namespace edgemill
