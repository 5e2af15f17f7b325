#pragma once

#include <filesystem>
#include <string>

#include <pugixml.hpp>

#include "edgemill/error.h"

namespace edgemill {

// A small XML file that people write, with the lines for messages.
class XmlFile {
 public:
  // Throws UsageError.
  explicit XmlFile(const std::filesystem::path& file);

  pugi::xml_node root() const { return document_.document_element(); }
  // The file, and the line of that offset in it.
  Problem place(std::ptrdiff_t offset) const;
  [[noreturn]] void refuse(std::ptrdiff_t offset, const std::string& what, const std::string& fix = "") const;

 private:
  std::filesystem::path file_;
  std::string text_;
  pugi::xml_document document_;
};

}  // namespace edgemill
