#include "compat/hugegraph/failures.h"

#include <fstream>
#include <set>

#include <arrow/api.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "connectors/files/byte_streams.h"
#include "connectors/files/encoder.h"
#include "core/arrow_status.h"
#include "core/json_text.h"
#include "edgemill/output.h"
#include "formats/file_writer.h"

namespace edgemill::compat {
namespace {

class FailureFile {
 public:
  FailureFile(const std::filesystem::path& path, const LoaderInput& input, bool appends) : file_(path, {}) {
    for (std::ifstream earlier(appends ? path : ""); earlier.peek() != EOF;) {
      std::string line;
      std::getline(earlier, line);
      require(file_.Write(line + '\n'), file_.name());
    }
    if (const std::string encoding = input.source.value("encoding", ""); !is_utf8(encoding))
      encoder_.emplace(encoding);
    if (input.cells == LoaderInput::text)
      write_text(Json(input.columns).dump(), std::filesystem::path(path).replace_extension(".header"));
  }

  // A row that several mappings rejected is written once.
  void add(const std::string& place, const std::string& reason, std::string row) {
    if (!places_.insert(place).second) return;
    std::ranges::replace_if(row, [](char c) { return c == '\r' || c == '\n'; }, ' ');
    std::string text =
        fmt::format("#### {} ERROR: {}: {}\n{}\n",
                    std::array{"READ", "PARSE", "INSERT"}.at(static_cast<std::size_t>(stage_of(reason))),
                    printable(place), printable(plain_reason(reason)), row);
    // What the encoding lacks came from bytes that did not fit it, and stays UTF-8.
    if (std::string encoded = text; encoder_ && encoder_->convert(encoded, 0)) text = std::move(encoded);
    require(file_.Write(text), file_.name());
  }

  void commit() { file_.commit(); }

 private:
  FileWriter file_;
  std::optional<Encoder> encoder_;
  std::set<std::string> places_;
};

}  // namespace

Stage stage_of(std::string_view reason) {
  static const RE2 of_insert("^(the server |HugeGraph cannot hold|there is no .* with id )");
  static const RE2 of_parse("^(rule on line |cannot read |the (id|key) has )|is not nullable$");
  return RE2::PartialMatch(reason, of_insert)  ? Stage::insert
         : RE2::PartialMatch(reason, of_parse) ? Stage::parse
                                               : Stage::read;
}

std::string plain_reason(std::string reason) {
  static const RE2 place(R"(^rule on line \d+[^:]*: )");
  RE2::Replace(&reason, place, "");
  return reason;
}

void write_failures(const std::filesystem::path& folder, const LoaderJob& job,
                    const LoaderTranslation& translation, const LoaderFlags& flags,
                    std::optional<std::int64_t> after) {
  std::map<std::string, FailureFile> files;
  const Table rejects = Graph(folder).rejects();
  while (const auto batch = require(rejects->Next())) {
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      const auto cell = [&](const char* name) {
        std::string text;
        append_text(text, *batch->GetColumnByName(name), row);
        return text;
      };
      const auto origin = job.origins.find(cell("mapping"));
      if (origin == job.origins.end() || std::stoll(cell("version")) <= after) continue;
      const std::string& id = origin->second.id;
      if (files.empty()) std::filesystem::create_directories(failure_file(flags, id).parent_path());
      files.try_emplace(id, failure_file(flags, id), translation.inputs.at(id), after.has_value())
          .first->second.add(fmt::format("{}, line {}", cell("path"), cell("line")), cell("reason"),
                             cell("text"));
    }
  }
  for (auto& [id, file] : files) file.commit();
}

}  // namespace edgemill::compat
