#pragma once

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>

#include <arrow/io/interfaces.h>
#include <arrow/result.h>

namespace edgemill {

// Where an output goes. A regular file is written beside its place and renamed by commit(), so that it
// appears whole or not at all. Standard output, a pipe or a device is written directly.
class FileWriter : public arrow::io::OutputStream {
 public:
  // An empty path or "-" is standard output. Once `stop` is requested, writes fail.
  FileWriter(const std::filesystem::path& path, std::stop_token stop);
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  ~FileWriter() override;

  const std::string& name() const { return name_; }
  bool is_terminal() const;
  void commit();

  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override;
  arrow::Result<std::int64_t> Tell() const override { return written_; }
  // Arrow's writers close their stream even when they are abandoned, so closing publishes nothing.
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::stop_token stop_;
  std::filesystem::path target_;
  std::filesystem::path draft_;  // empty when writing directly
  int descriptor_ = -1;
  std::int64_t written_ = 0;
};

}  // namespace edgemill
