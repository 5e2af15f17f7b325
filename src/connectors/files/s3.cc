#include <algorithm>
#include <cstdlib>

#include <arrow/buffer.h>
#include <arrow/filesystem/s3fs.h>
#include <arrow/io/interfaces.h>

#include "connectors/files/remote_store.h"
#include "core/arrow_status.h"
#include "core/names.h"
#include "core/url.h"
#include "edgemill/error.h"

namespace edgemill {
namespace {

namespace arrow_fs = arrow::fs;

class S3 final : public RemoteStore {
 public:
  S3(const std::string& root, std::map<std::string, std::string> client)
      : root_(root), bucket_(root.substr(root.find("//") + 2)) {
    const std::vector<std::string> known = {"endpoint",          "region",        "access_key_id",
                                            "secret_access_key", "session_token", "anonymous"};
    for (const auto& [name, value] : client) {
      if (std::ranges::count(known, name) == 0)
        throw UsageError(
            Problem{.what = "S3 has no setting " + quote(name), .fix = suggest(name, known, "settings")});
    }
    for (const auto& [name, variable] : {std::pair("endpoint", "AWS_ENDPOINT_URL_S3"),
                                         {"endpoint", "AWS_ENDPOINT_URL"},
                                         {"region", "AWS_REGION"},
                                         {"region", "AWS_DEFAULT_REGION"}}) {
      if (const char* value = std::getenv(variable)) client.emplace(name, value);
    }
    require(arrow_fs::EnsureS3Initialized());
    arrow_fs::S3Options options =
        client["anonymous"] == "true" ? arrow_fs::S3Options::Anonymous()
        : client["access_key_id"].empty()
            ? arrow_fs::S3Options::Defaults()
            : arrow_fs::S3Options::FromAccessKey(client["access_key_id"], client["secret_access_key"],
                                                 client["session_token"]);
    const std::string& endpoint = client["endpoint"];
    if (endpoint.starts_with("http://")) options.scheme = "http";
    options.endpoint_override =
        endpoint.substr(endpoint.find("://") == std::string::npos ? 0 : endpoint.find("://") + 3);
    options.region = !client["region"].empty() ? client["region"]
                     : endpoint.empty()        ? check(arrow_fs::ResolveS3BucketRegion(bucket_))
                                               : "us-east-1";
    options.retry_strategy = arrow_fs::S3RetryStrategy::GetAwsDefaultRetryStrategy(7);
    files_ = check(arrow_fs::S3FileSystem::Make(options));
    // Only now, so that it runs before the statics that a first client makes are destroyed.
    [[maybe_unused]] static const int once = std::atexit([] { (void)arrow_fs::EnsureS3Finalized(); });
  }

  std::vector<RemoteEntry> list(const std::string& path) override {
    arrow_fs::FileSelector below;
    below.base_dir = path.empty() ? bucket_ : bucket_ + '/' + path;
    below.recursive = below.allow_not_found = true;
    const arrow_fs::FileInfo itself = check(files_->GetFileInfo(below.base_dir));
    std::vector<RemoteEntry> entries;
    for (const arrow_fs::FileInfo& info :
         itself.IsFile() ? std::vector{itself} : check(files_->GetFileInfo(below))) {
      if (info.IsFile())
        entries.push_back(
            {info.path().substr(bucket_.size() + 1), info.size(), info.mtime().time_since_epoch().count()});
    }
    return entries;
  }

  std::string read(const RemoteEntry& file, std::int64_t offset, std::int64_t count) override {
    arrow_fs::FileInfo info(bucket_ + '/' + file.path, arrow_fs::FileType::File);
    info.set_size(file.bytes);
    return check(check(files_->OpenInputFile(info))->ReadAt(offset, count))->ToString();
  }

 private:
  template <class T>
  T check(arrow::Result<T> result) const {
    if (result.ok()) return std::move(result).ValueUnsafe();
    throw IoError(Problem{.file = root_,
                          .what = result.status().message(),
                          .fix = "check the bucket, the endpoint and the keys, which come from the AWS_ "
                                 "variables or the source's client"});
  }

  std::string root_;
  std::string bucket_;
  std::shared_ptr<arrow_fs::S3FileSystem> files_;
};

}  // namespace

std::shared_ptr<RemoteStore> open_s3(const std::string& root,
                                     const std::map<std::string, std::string>& client) {
  return std::make_shared<S3>(root, client);
}

}  // namespace edgemill
