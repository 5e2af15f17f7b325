// A job as a value; docs/job.md explains each key. Every `line` is where that part stands in the job file,
// or 0 in a job built by a program.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "edgemill/run.h"

namespace edgemill {

// The values of `${NAME}`.
using Variables = std::map<std::string, std::string>;

// How values are spelt as text.
struct Spelling {
  std::vector<std::string> null_values;  // besides an empty unquoted cell
  std::string date_format;               // strftime codes; empty: ISO 8601
  std::string timestamp_format;          // empty: date_format, with or without a time of day after it
  std::string time_zone;                 // for times with no offset; empty: UTC
  std::string decimal_mark;              // "." or ","; empty: "."
  std::string thousands_mark;            // empty: none
  std::string list_separator;            // empty: a list is a JSON array
  std::string blob_format;               // "base64" or "hex"; empty: a blob is its text's bytes
};

// How much of a source goes into one version. It ends at whichever limit comes first.
struct WindowSpec {
  std::int64_t rows = 0;  // 0: no limit
  double seconds = 0;     // likewise
  std::string column;     // a timestamp that tells the time; empty: the clock
};

struct SourceSpec {
  std::string name;
  std::vector<std::string> paths;  // files, folders, globs, or "-" for standard input
  std::string format;     // csv, tsv, lines, jsonl, json, parquet, orc, arrow or avro; empty: by file name
  std::string encoding;   // empty: UTF-8
  std::string delimiter;  // empty: found from the header
  std::optional<std::string> quote;  // unset: a double quote; empty: none
  std::string comment;               // lines that start with this are no rows
  std::string skip_pattern;          // lines that this regular expression matches are no rows
  std::string compression;           // for one that a file's first bytes do not tell
  std::optional<int> skip_lines;     // lines above the header; unset: a title is recognised
  std::vector<std::string> header;   // column names, for files that have no header row
  bool has_header = true;            // false, with no `header`: the columns are column1, column2, ...
  bool infers_types = true;          // false: a column of text is a string unless a mapping gives it a type
  Spelling spelling;
  std::string url;                            // in place of paths: a Kafka topic, or a database
  std::map<std::string, std::string> client;  // settings for that system's client library
  std::string table;                          // of a database, as NAME or SCHEMA.NAME
  std::string label;                          // of a graph, whose url is a server's or graph:FOLDER
  std::string from;  // these two choose among the vertex labels that an edge label joins
  std::string to;
  std::string query;                  // in place of a table
  std::vector<std::string> order_by;  // the columns by which later rows win
  std::string split_by;               // an integer column; empty: a table's primary key
  std::string cursor;                 // a column that rises as rows are added or changed
  std::string lookback;               // how far before the cursor to start, such as "100" or "5m"
  std::optional<WindowSpec> window;
  int line = 0;
  std::string catalog;  // in place of paths: the properties file of a Redis connector, which has `table`
  // An .avsc file. For Avro files, the reader's schema; for a database, that of its records, or "nutch".
  std::string avro_schema;
  std::string gora_mapping;  // for those records
  // In place of paths: gives the same rows, from the first, each time that it is called.
  std::function<Table()> open_rows;
  // The files are a data frame, in a folder that is named by a hash of its rows in any order.
  bool holds_frame = false;

  bool is_files() const { return url.empty() && catalog.empty() && !open_rows; }
};

// A column of a source. `a.b` is the field b of the record column a.
struct ColumnRef {
  std::string name;
  int line = 0;
};

struct PropertySpec {
  std::string name;
  std::string type;    // such as "list<date>"; empty: the column's own or inferred type
  std::string column;  // empty: the same as the name
  int line = 0;
};

// The columns that identify a vertex.
struct VertexRef {
  std::string label;
  std::vector<ColumnRef> id;
  // "string" or "int64", one for all columns or one each. Empty: what the label has elsewhere, else int64
  // for a column that is stored as an integer, else string.
  std::vector<std::string> id_type;
  int line = 0;
};

// A number of rows, or a percentage of those read. With infinity, even all may be rejected.
struct RejectLimit {
  double value = 10;
  bool is_percentage = true;
};

enum class Mode { append, mirror, remove };

// What becomes of a property's value when a later row is for the same element.
enum class Update { last, first, coalesce, sum, min, max, set_union, intersection, append, eliminate };

struct UpdateSpec {
  std::string property;
  Update strategy = Update::last;
  int line = 0;
};

// A script in the language of docs/rules.md.
struct Rule {
  std::string text;
  int line = 0;         // of the text's first line
  Variables variables;  // for each ${NAME} that is not between backticks
};

// What all mappings have in common.
struct MappingSpec {
  std::string name;  // empty: "LABEL:SOURCE"
  std::string source;
  std::optional<std::vector<PropertySpec>> properties;  // unset: all other columns
  Mode mode = Mode::append;
  std::vector<UpdateSpec> updates;
  std::optional<ColumnRef> unfold;
  std::vector<Rule> rules;                 // each sees what the one before it left
  bool optional = false;                   // a row with a null id or end is skipped, not rejected
  std::optional<RejectLimit> max_rejects;  // unset: the job's
  int line = 0;
};

struct VertexMapping : MappingSpec {
  VertexRef vertex;
};

// `allow` stores the edge with no such vertex, which only HugeGraph can.
enum class MissingVertex { reject, create, allow };

struct EdgeMapping : MappingSpec {
  std::string label;
  VertexRef from;
  VertexRef to;
  std::optional<std::vector<ColumnRef>> key;    // unset: every row is an edge; empty: one edge per pair
  std::optional<MissingVertex> missing_vertex;  // unset: create for a label that edges made, else reject
};

// What becomes of a row whose key an SQL table already has.
enum class Conflict { reject, update, replace };

// Rows that go to a file or an SQL table. `properties` are its columns. One file takes only Mode::mirror.
struct TableMapping : MappingSpec {
  std::string into;  // a file, a folder with a closing slash, "-" for standard output, or a database's URL

  std::vector<std::string> names;  // for the columns, in order; {"*"}: those that the SQL table has

  std::string table;
  std::string cypher;            // for Neo4j, in place of a table: a statement that takes the rows as $batch
  std::vector<std::string> key;  // the primary key of a table that is created
  std::optional<Conflict> on_conflict;        // unset: update if there is a key, else reject
  std::vector<std::string> before;            // statements to run before the first row
  std::vector<std::string> after;             // and after the last
  std::map<std::string, std::string> client;  // as in SourceSpec

  std::string format;                // csv, tsv, jsonl, parquet or avro; empty: by file name
  std::string encoding;              // empty: UTF-8
  std::string delimiter;             // empty: the format's
  std::optional<std::string> quote;  // as in SourceSpec
  std::string null_value;
  bool has_header = true;
  bool guard_formulas = false;  // as in OutputOptions

  std::string avro_schema;  // these two are as in SourceSpec
  std::string gora_mapping;
  std::string compression;  // of an Avro file; empty: deflate
};

// The most that a load reads in a second; 0: no limit.
struct Rate {
  double rows = 0;
  double bytes = 0;
};

// A traversal whose answer every load keeps current.
struct TraversalSpec {
  std::string name;
  std::string algorithm;  // as for run(), a path starting at the job's folder; "none" removes the traversal
  std::shared_ptr<Traversal> program;  // in place of an algorithm
  RunOptions options;
  int line = 0;
};

inline constexpr int most_shards = 4096;

struct Job {
  std::string file;                           // names the job in messages
  std::filesystem::path folder;               // relative paths in `into` and in sources start here
  std::string into;                           // a folder, or a server's URL
  std::map<std::string, std::string> client;  // that server's settings
  std::vector<SourceSpec> sources;
  std::vector<VertexMapping> vertices;
  std::vector<EdgeMapping> edges;
  std::vector<TableMapping> tables;
  std::vector<TraversalSpec> traversals;
  Rate max_rate;
  std::optional<Retention> keep;           // unset: a load expires no version
  std::optional<RejectLimit> max_rejects;  // unset: 10%, once 10,000 rows are read
  // Mistakes met while reading the file. check() and load() report them together with their own. A part
  // that could not be read is left empty.
  std::vector<Problem> mistakes;
  std::optional<int> shards;  // from 1 to most_shards; unset: as many as the graph has, at first 1
};

// A name that `variables` lacks is looked up in the environment. Both throw UsageError if there is no YAML to
// read, and put every lesser mistake in Job::mistakes.
Job read_job(const std::filesystem::path& file, const Variables& variables = {});
Job parse_job(const std::string& yaml, const std::filesystem::path& file, const Variables& variables = {});

}  // namespace edgemill
