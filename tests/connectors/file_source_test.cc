#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

#include <clocale>
#include <random>
#include <thread>

#include <xxhash.h>

#include "support/scratch_folder.h"
#include "support/source_reading.h"

namespace edgemill::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Members = std::vector<std::pair<std::string, std::string>>;

std::string pack(int format, int filter, const Members& members) {
  std::string bytes(1 << 20, '\0');
  std::size_t used = 0;
  archive* writer = archive_write_new();
  archive_write_set_format(writer, format);
  archive_write_add_filter(writer, filter);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
  const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto previous = uselocale(utf8);
  for (const auto& [name, content] : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, std::ssize(content));
    EXPECT_EQ(archive_write_header(writer, entry), ARCHIVE_OK) << archive_error_string(writer);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  uselocale(previous);
  freelocale(utf8);
  return bytes.substr(0, used);
}

std::string compress(int filter, const std::string& bytes) {
  return pack(ARCHIVE_FORMAT_RAW, filter, {{"x", bytes}});
}
std::string zip(const Members& members) { return pack(ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, members); }
std::string tar(const Members& members, int filter = ARCHIVE_FILTER_NONE) {
  return pack(ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, filter, members);
}

const std::vector<std::pair<std::string, int>> filters = {{"gz", ARCHIVE_FILTER_GZIP},
                                                          {"zst", ARCHIVE_FILTER_ZSTD},
                                                          {"bz2", ARCHIVE_FILTER_BZIP2},
                                                          {"xz", ARCHIVE_FILTER_XZ},
                                                          {"lz4", ARCHIVE_FILTER_LZ4}};

class FileSource : public testing::Test {
 protected:
  std::unique_ptr<Source> open(Lines paths, SourceSpec spec = {}) const {
    spec.paths = std::move(paths);
    return open_file_source(spec, folder.path());
  }

  Lines names(Lines paths) const {
    Lines result;
    for (const auto& split : open(std::move(paths))->splits()) result.push_back(split->name());
    return result;
  }

  Lines ids(const std::string& name, const std::string& bytes, SourceSpec spec = {}) const {
    return read_file(folder.write(name, bytes), request_for("id: string", 4096), std::move(spec));
  }

  ScratchFolder folder;
};

TEST_F(FileSource, ListsInBytewiseOrderWithNoFileTwice) {
  for (const char* name : {"d/b.csv", "d/B.csv", "d/a/z.csv", "d/a.csv", "d/a/deep/y.tsv", "d/x[1].csv"}) {
    folder.write(name, "id\n1\n");
  }
  std::filesystem::create_directory_symlink("..", folder.path() / "d/a/up");
  const Lines all = {"d/B.csv", "d/a.csv", "d/a/deep/y.tsv", "d/a/z.csv", "d/b.csv", "d/x[1].csv"};
  EXPECT_EQ(names({"d"}), all);
  EXPECT_EQ(names({"./d/b.csv", "d/", "d/a/../b.csv"}), all);
  EXPECT_EQ(names({"d/**"}), all);
  EXPECT_THAT(names({"d/?.csv"}), ElementsAre("d/B.csv", "d/a.csv", "d/b.csv"));
  EXPECT_THAT(names({"**/[yz].*"}), ElementsAre("d/a/deep/y.tsv", "d/a/z.csv"));
  EXPECT_THAT(names({"d/x[1].csv"}), ElementsAre("d/x[1].csv"));
  EXPECT_THAT(names({folder.path() / "d/*/z.csv"}), ElementsAre(folder.path() / "d/a/z.csv"));
}

TEST_F(FileSource, NotesWhatItPassesOverUnlessItIsAMarker) {
  for (const char* name : {"d/part-0", "d/_extra.csv", "d/_SUCCESS", "d/.part-0.crc", "d/._a.csv",
                           "d/README.txt", "d/.old.csv", "d/book.xlsx", "d/_temporary/a.csv"}) {
    folder.write(name, "id\n1\n");
  }
  EXPECT_THAT(names({"d"}), ElementsAre("d/_extra.csv", "d/part-0"));
  EXPECT_THAT(open({"d"})->describe({}).notes,
              ElementsAre(HasSubstr(".old.csv"), HasSubstr("README.txt"), HasSubstr("_temporary"),
                          HasSubstr("spreadsheet")));
  EXPECT_THAT(names({"d/README.txt"}), ElementsAre("d/README.txt"));
}

TEST_F(FileSource, ReportsEveryMistakeAtOnce) {
  folder.write("data/people.csv.gz", "");
  folder.write("docs/README.md", "");
  try {
    open({"data/poeple.csv.gz", "data/people.csv", "dta/x.csv", "data/*.tsv", "docs", "ftp://me:secret@b/k"},
         {.format = "parqet", .encoding = "UTF-61"});
    FAIL();
  } catch (const UsageError& error) {
    Lines fixes;
    for (const Problem& problem : error.problems()) fixes.push_back(problem.fix);
    EXPECT_THAT(
        fixes, ElementsAre(HasSubstr("mean \"people.csv.gz\""), HasSubstr("mean \"people.csv.gz\""),
                           HasSubstr("mean \"data\""), HasSubstr("are people.csv.gz"), HasSubstr("README.md"),
                           HasSubstr("download"), HasSubstr("\"parquet\""), HasSubstr("\"UTF-16\"")));
    EXPECT_EQ(error.problems()[0].file, folder.path() / "data/poeple.csv.gz");
    EXPECT_THAT(error.what(), testing::Not(HasSubstr("secret")));
  }
  folder.write("a.jsonl", "");
  EXPECT_THAT([&] { open({"a.jsonl"}, {.skip_lines = 1}); },
              fails_with<UsageError>("skip_lines applies only"));
}

TEST_F(FileSource, EachFileHasItsOwnHeaderAndFormat) {
  folder.write("d/0.csv", "");
  folder.write("d/1.csv", "id,n\na,1\n");
  folder.write("d/2.tsv", "N\tid\n2\tb\n");
  folder.write("d/3.jsonl", R"({"n": 3, "id": "c"})");
  const auto source = open({"d"});
  EXPECT_EQ(columns_of(source->describe({})), "id: string, n: int64");
  EXPECT_THAT(read_all(*source, request_for("n: int32")), ElementsAre("1", "2", "3"));
}

TEST_F(FileSource, PositionHashesTheStoredBytes) {
  const std::string bytes = compress(ARCHIVE_FILTER_GZIP, "id\n1\n");
  folder.write("a.csv.gz", bytes);
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  EXPECT_EQ(open({"a.csv.gz"})->splits()[0]->open(request_for("id: string", 4096))->position(),
            (Position{std::ssize(bytes), fmt::format("{:016x}{:016x}", hash.high64, hash.low64)}));
}

TEST_F(FileSource, APipeCanBeReadManyTimes) {
  const auto pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const std::jthread writer([&] { std::ofstream(pipe) << zip({{"a.csv", "id\n1\n2\n"}}); });
  EXPECT_EQ(columns_of(open({"pipe"})->describe({})), "id: int64");
  EXPECT_THAT(read_all(*open({"pipe"}), request_for("id: int64")), ElementsAre("1", "2"));
}

TEST_F(FileSource, ReadsConcatenatedCompressedStreams) {
  std::string more;
  Lines expected = {"\"first\""};
  for (int row = 0; row < 30'000; ++row) {
    more += fmt::format("{}\n", row * 7919);
    expected.push_back(fmt::format("\"{}\"", row * 7919));
  }
  for (const auto& [suffix, filter] : filters) {
    EXPECT_EQ(ids("a.csv." + suffix, compress(filter, "id\nfirst\n") + compress(filter, more)), expected)
        << suffix;
    EXPECT_THAT(ids("a.jsonl." + suffix, compress(filter, "{\"id\":1}")), ElementsAre("\"1\"")) << suffix;
    EXPECT_THAT(ids("misnamed.csv", compress(filter, "id\n1")), ElementsAre("\"1\"")) << suffix;
  }
}

TEST_F(FileSource, ReadsEachDataMemberOfAnArchive) {
  const Members members = {{"__MACOSX/._a.csv", "\0\5"s},
                           {"./README.md", "# About"},
                           {"données/a.csv", "id,x\n1,2\n"},
                           {"b.tsv.gz", compress(ARCHIVE_FILTER_GZIP, "x\tid\n3\t4\n5\n")},
                           {"inner.zip", zip({{"c.json", "[{\"id\": 6}]"}})}};
  for (const auto& [name, bytes] :
       Members{{"a.zip", zip(members)},
               {"a.tar", tar(members)},
               {"a.tgz", tar(members, ARCHIVE_FILTER_GZIP) + std::string(999, '\0')},
               {"a.tar.xz", tar(members, ARCHIVE_FILTER_XZ)}}) {
    std::vector<Problem> rejects;
    const auto file = folder.write(name, bytes);
    EXPECT_THAT(read_file(file, request_for("id: int64"), {}, &rejects), ElementsAre("1", "4", "!3", "6"))
        << name;
    EXPECT_EQ(rejects.at(0).file, file / "b.tsv.gz");
    EXPECT_THAT(open({name})->describe({}).notes, ElementsAre(HasSubstr(name + "/README.md")));
    EXPECT_THAT([&] { read_file(file, request_for("absent: int64")); },
                fails_with<DataError>("données/a.csv"));
  }
}

TEST_F(FileSource, DamageNeverGivesAShortOrWrongResult) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  std::string text = "id\n";
  for (int row = 0; row < 200; ++row) text += fmt::format("{}\n", random());
  const Members two = {{"a.csv", text}, {"b.csv", text}};
  Members files = {{"a.zip", zip(two)}, {"a.tgz", tar(two, ARCHIVE_FILTER_GZIP)}, {"a.tar", tar(two)}};
  for (const auto& [suffix, filter] : filters) files.emplace_back("a.csv." + suffix, compress(filter, text));
  for (const auto& [name, bytes] : files) {
    const Lines whole = ids(name, bytes);
    const auto is_whole_or_refused = [&](const std::string& damaged) {
      try {
        return ids(name, damaged) == whole;
      } catch (const DataError&) {
        return true;
      }
    };
    for (std::size_t place = 0; place < bytes.size(); place += name == "a.tar" ? 256 : 37) {
      EXPECT_TRUE(is_whole_or_refused(bytes.substr(0, place))) << name << " cut at " << place;
      std::string flipped = bytes;
      flipped[place] ^= 1;
      // Only a tar's headers have checksums.
      EXPECT_TRUE(name == "a.tar" || is_whole_or_refused(flipped)) << name << " changed at " << place;
    }
  }
}

TEST_F(FileSource, NamesTheCauseOfWhatItCannotRead) {
  std::string deep = "id\n";
  for (int layer = 0; layer < 9; ++layer) deep = compress(ARCHIVE_FILTER_GZIP, deep);
  const std::vector<std::array<std::string, 3>> cases = {
      {"a.xlsx", zip({{"docProps/app.xml", "<a/>"}}), "save each sheet as CSV"},
      {"renamed.csv", zip({{"[Content_Types].xml", "<a/>"}}), "save each sheet as CSV"},
      {"a.xls", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "save each sheet as CSV"},
      {"a.zip", zip({{"README", "nothing"}}), "holds no data file"},
      {"a.csv.gz", "id\n1\n", "rename it"},
      {"deep.gz", deep, "layers deep"},
      {"a.txt", "{\"id\": 1}\n", "format: json"},
      {"000000_0", "PAR1\x15\x04", "format: parquet"},
      {"a.csv", "\xFF\xFEi\0d\0"s, "encoding: UTF-16"},
  };
  for (const auto& [name, bytes, cause] : cases) {
    EXPECT_THAT([&] { ids(name, bytes); }, fails_with<DataError>(cause)) << name;
  }
}

TEST_F(FileSource, RecodesADeclaredEncoding) {
  const std::vector<std::tuple<std::string, std::string, Lines>> cases = {
      {"", "\xEF\xBB\xBFid\né", {"\"é\""}},
      {"utf-8-sig", "\xEF\xBB\xBFid\né", {"\"é\""}},
      {"Latin-1", "id\n\xE9", {"\"é\""}},
      {"windows_1252", "id\n\x80", {"\"€\""}},
      {"GBK", "id\n\xD6\xD0\n\xD6\nx\n\xD6", {"\"中\"", "!3", "\"x\"", "!5"}},
      {"Shift-JIS", "id\n\x95\x5C\x5C", {R"("表\\")"}},
      {"UTF-16", "\xFF\xFEi\0d\0\n\0\x2D\x4E"s, {"\"中\""}},
      {"UTF-16LE", "\xFF\xFEi\0d\0\n\0\x00\xDC\n\0x\0"s, {"!2", "\"x\""}},
  };
  for (const auto& [encoding, bytes, expected] : cases) {
    EXPECT_EQ(ids("a.csv", bytes, {.encoding = encoding}), expected) << encoding;
  }
  std::string many = "id\n";
  for (int row = 0; row < 20'000; ++row) many += "\xD6\xD0\n";
  EXPECT_EQ(ids("a.csv", many, {.encoding = "GBK"}), Lines(20'000, "\"中\""));
}

}  // namespace
}  // namespace edgemill::test
