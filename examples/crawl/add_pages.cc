// Stands in for a crawler: marks three pages as fetched, and gives them their outlinks.
#include <iostream>

#include <edgemill/inject.h>

int main() try {
  using Links = edgemill::FieldValue::Map;
  const std::map<std::string, Links> fetched = {
      {"https://example.org/",
       {{"https://docs.example.org/", "Docs"}, {"https://blog.example.org/", "Blog"}}},
      {"https://blog.example.org/", {{"https://docs.example.org/", "the manual"}}},
      {"https://docs.example.org/",
       {{"https://example.org/", "Home"}, {"https://docs.example.org/install", "Install"}}}};
  edgemill::RecordStore pages({.url = "sqlite:crawl.db"});
  for (const auto& [url, links] : fetched)
    pages.put(edgemill::nutch_key(url).value(), edgemill::Record().set("status", 2).set("outlinks", links));
  pages.close();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
