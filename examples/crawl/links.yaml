# The pages and their outlinks, as a graph.
into: links.graph
sources:
  pages: {url: "sqlite:crawl.db", avro_schema: nutch}
vertices:
  - {label: page, source: pages, id: url, properties: [title, status], mode: mirror}
edges:
  - label: link
    source: pages
    unfold: outlinks
    from: {label: page, id: url}
    to: {label: page, id: outlinks.key}
    properties: {anchor: {column: outlinks.value}}
    mode: mirror
