# Sets each page's score, and no other field.
sources:
  ranks: {path: ranks.parquet}
tables:
  - source: ranks
    into: sqlite:crawl.db
    avro_schema: nutch
    columns: {url: {column: _id}, score: {column: value}}
