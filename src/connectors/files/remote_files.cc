#include "connectors/files/remote_files.h"

#include <fnmatch.h>

#include <set>
#include <utility>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <re2/re2.h>

#include "connectors/files/file_names.h"
#include "connectors/files/remote_store.h"

namespace edgemill {
namespace {

namespace fs = std::filesystem;

// Each request is slow to start, so it asks for more and more while the reads are in order.
class RemoteFile final : public arrow::io::RandomAccessFile {
 public:
  RemoteFile(std::shared_ptr<RemoteStore> store, RemoteEntry entry)
      : store_(std::move(store)), entry_(std::move(entry)) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<std::int64_t> GetSize() override { return entry_.bytes; }
  arrow::Result<std::int64_t> Tell() const override { return offset_; }
  arrow::Status Seek(std::int64_t offset) override {
    offset_ = offset;
    return arrow::Status::OK();
  }

  arrow::Result<std::int64_t> Read(std::int64_t count, void* out) override {
    try {
      const std::int64_t start = offset_;
      for (const std::int64_t end = std::min(start + count, entry_.bytes);
           offset_ < end && (holds(offset_) || fetch(end - offset_));)
        offset_ += static_cast<std::int64_t>(
            held_.copy(static_cast<char*>(out) + (offset_ - start), end - offset_, offset_ - held_from_));
      return offset_ - start;
    } catch (const Error& error) {
      return arrow::Status::IOError(error.problems()[0].what);
    }
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t count) override {
    std::string bytes(std::clamp<std::int64_t>(entry_.bytes - offset_, 0, count), '\0');
    ARROW_ASSIGN_OR_RAISE(count, Read(std::ssize(bytes), bytes.data()));
    bytes.resize(count);
    return arrow::Buffer::FromString(std::move(bytes));
  }

 private:
  bool holds(std::int64_t offset) const {
    return offset >= held_from_ && offset < held_from_ + std::ssize(held_);
  }

  bool fetch(std::int64_t wanted) {
    const std::int64_t ahead = offset_ == held_from_ + std::ssize(held_) ? 4 * std::ssize(held_) : 0;
    held_ = store_->read(entry_, offset_,
                         std::min(std::clamp<std::int64_t>(std::max(wanted, ahead), 256 << 10, 32 << 20),
                                  entry_.bytes - offset_));
    held_from_ = offset_;
    return !held_.empty();
  }

  std::shared_ptr<RemoteStore> store_;
  RemoteEntry entry_;
  std::int64_t offset_ = 0;
  std::string held_;
  std::int64_t held_from_ = 0;
};

// A folder that matches stands for all that is below it.
bool matches(std::span<const fs::path> pattern, std::span<const fs::path> path) {
  if (pattern.empty() || path.empty()) return pattern.empty();
  if (pattern[0] == "**") return matches(pattern.subspan(1), path) || matches(pattern, path.subspan(1));
  return (pattern[0] == path[0] || fnmatch(pattern[0].c_str(), path[0].c_str(), FNM_PERIOD) == 0) &&
         matches(pattern.subspan(1), path.subspan(1));
}

std::vector<fs::path> parts_of(const fs::path& path) { return {path.begin(), path.end()}; }

// `first` is how many of its folders the user named.
Verdict judge(const std::vector<fs::path>& parts, std::size_t first, bool format_is_declared) {
  for (std::size_t i = first; i + 1 < parts.size(); ++i) {
    if (const Verdict verdict = judge_folder(parts[i].string()); verdict != Verdict::read) return verdict;
  }
  return judge_file(parts.back().string(), format_is_declared);
}

}  // namespace

bool is_remote_path(const std::string& path) {
  return path.starts_with("s3://") || path.starts_with("webhdfs://") || path.starts_with("swebhdfs://");
}

void add_remote_files(const SourceSpec& spec, bool may_be_empty, Listing& listing) {
  static const RE2 form(
      R"((?s)(s3://[\w.-]+|s?webhdfs://(?:[\w.-]+@)?(?:[\w.-]+|\[[\w:]+\])(?::\d+)?)(?:/+(.*?))?/*)");
  std::map<std::string, std::shared_ptr<RemoteStore>> stores;
  std::set<std::string> listed;
  for (const std::string& url : spec.paths) {
    if (!is_remote_path(url)) continue;
    std::string root;
    std::string path;
    if (!RE2::FullMatch(url, form, &root, &path)) {
      listing.problems.push_back(
          {.what = "the path is not of the form s3://BUCKET/KEY or webhdfs://HOST:PORT/PATH",
           .fix = "put any keys under the source's client"});
      continue;
    }
    auto& store = stores[root];
    if (!store) store = (root.starts_with("s3:") ? open_s3 : open_webhdfs)(root, spec.client);
    const std::size_t sign = path.find_first_of("*?[");
    const std::string fixed =
        sign == std::string::npos ? path : fs::path(path.substr(0, sign)).parent_path().string();
    bool has_files = false;
    for (RemoteEntry& entry : store->list(fixed)) {
      const std::vector<fs::path> parts = parts_of(entry.path);
      if (!matches(parts_of(path), parts)) continue;
      const std::string name = root + '/' + entry.path;
      const Verdict verdict =
          entry.path == path ? Verdict::read : judge(parts, parts_of(fixed).size(), !spec.format.empty());
      if (verdict == Verdict::ignore_with_note) listing.notes.push_back(passed_over_note(name));
      has_files = has_files || verdict == Verdict::read;
      if (verdict != Verdict::read || !listed.insert(name).second) continue;
      listing.files.push_back(
          {.name = name,
           .shown = name,
           .bytes = entry.bytes,
           .modified = entry.modified,
           .open_remote = [store, entry] { return std::make_shared<RemoteFile>(store, entry); }});
    }
    if (!has_files && !may_be_empty)
      listing.problems.push_back(
          {.file = url, .what = "there is no such data file", .fix = "name a file, a folder or a glob"});
  }
  std::ranges::sort(listing.files, {}, &ListedFile::name);
}

}  // namespace edgemill
