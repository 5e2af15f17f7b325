#include "server/page.h"

// The assembler reads the file, so the linter needs no built page.
#define EMBED(name, file)                                                                             \
  asm(".pushsection .rodata\n" #name ": .incbin \"" PAGE_FOLDER "/" file "\"\n.byte 0\n.popsection"); \
  extern "C" __attribute__((visibility("hidden"))) const char name[]  // NOLINT(bugprone-macro-parentheses)

EMBED(page_html, "index.html");
EMBED(page_script, "main.js");
EMBED(page_style, "main.css");
EMBED(page_icon, "icon.svg");
EMBED(page_licences, "licences.txt");
EMBED(page_openapi, "openapi.json");

namespace edgemill::server {

const std::map<std::string, PageFile>& page_files() {
  static const std::map<std::string, PageFile> files = {
      {"/", {"text/html; charset=utf-8", page_html}},
      {"/main.js", {"text/javascript; charset=utf-8", page_script}},
      {"/main.css", {"text/css; charset=utf-8", page_style}},
      {"/icon.svg", {"image/svg+xml", page_icon}},
      {"/licences.txt", {"text/plain; charset=utf-8", page_licences}},
      {"/api/openapi.json", {"application/json", page_openapi}}};
  return files;
}

}  // namespace edgemill::server
