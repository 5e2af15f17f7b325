// Files are parts of one table when they have the same columns and, once numbers and dates are set aside,
// the same name. Columns alone are not enough: follows.csv and blocks.csv may both hold src and dst.
#include "pipeline/draft_sources.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "connectors/files/file_source.h"
#include "connectors/files/listing.h"
#include "connectors/files/pipe.h"
#include "connectors/files/unpacker.h"
#include "core/names.h"
#include "formats/csv_layout.h"
#include "pipeline/draft_names.h"

namespace edgemill::draft {
namespace {

namespace fs = std::filesystem;

struct ProbedFile {
  FoundSource source;
  std::string path;
  std::string table;
  std::set<std::string> columns;  // none for JSON, whose parts may differ in them
  std::string given_as;           // the argument that led here
};

std::vector<std::string> first_lines(std::string_view text) {
  constexpr std::size_t most_lines = 200;
  std::istringstream input{std::string(text)};
  std::vector<std::string> lines;
  for (std::string line; lines.size() < most_lines && std::getline(input, line) && !input.eof();) {
    if (line.ends_with('\r')) line.pop_back();
    if (!line.empty()) lines.push_back(line);
  }
  return lines;
}

// Published edge lists often open with comments and separate their cells with a space. A header such as
// "#,name" is no comment.
void recognise_edge_list(std::vector<std::string> lines, SourceSpec& spec) {
  for (const std::string mark : {"#", "%"}) {
    if (lines.size() < 2 || !lines[0].starts_with(mark)) continue;
    if (lines[1].starts_with(mark) || lines[0].starts_with(mark + ' ')) spec.comment = mark;
  }
  if (!spec.comment.empty())
    std::erase_if(lines, [&](const auto& line) { return line.starts_with(spec.comment); });
  const auto is_spaced = [&](const std::string& line) {
    const auto spaces = std::ranges::count(line, ' ');
    return line.find_first_of(likely_delimiters) == std::string::npos && spaces > 0 &&
           spaces == std::ranges::count(lines[0], ' ');
  };
  if (spec.delimiter.empty() && lines.size() > 1 && std::ranges::all_of(lines, is_spaced))
    spec.delimiter = " ";
}

void probe_delimited(TextInput& text, FileFormat format, ProbedFile& file) {
  constexpr std::size_t probed_bytes = 64 << 10;
  SourceSpec& spec = file.source.spec;
  CsvWindow window(text);
  recognise_edge_list(first_lines(window.peek(probed_bytes)), spec);
  SourceSpec delimited = spec;
  delimited.format = format == FileFormat::tsv ? "tsv" : "csv";
  const CsvLayout layout = read_layout(window, delimited, {}, Spaces::join_delimiter);
  if (layout.dialect.delimiter != (format == FileFormat::tsv ? "\t" : ","))
    spec.delimiter = layout.dialect.delimiter;
  if (layout.dialect.delimiter.size() > 1 && layout.dialect.delimiter.ends_with(' ')) {
    file.source.notes.push_back(fmt::format("{}: a space follows each delimiter, and is taken for part of it",
                                            printable(text.name())));
  }
  file.source.has_no_header = layout.names_are_made_up;
  for (const std::string& name : layout.names) file.columns.insert(fold_name(name));
}

// A source cannot name a member of an archive, so all members must be parts of one table.
void check_next_member(Unpacker& unpacker, const ProbedFile& first, ProbedFile next) {
  const auto data = unpacker.next();
  if (!data || (data->format != FileFormat::csv && data->format != FileFormat::tsv)) return;
  probe_delimited(*decode_text(data->bytes, next.source.spec.encoding), data->format, next);
  if (next.columns.empty() || std::ranges::includes(next.columns, first.columns)) return;
  throw DataError(Problem{
      .file = data->bytes->name(),
      .what = "its columns differ from those of the file before it, and an archive is read as one table",
      .fix = "unpack the archive, and give init the files"});
}

// The name without extensions, part numbers and dates. It is empty if nothing else is there.
std::string table_name(std::string name) {
  const auto extension = [&] { return fold_name(fs::path(name).extension().string()); };
  while (is_packed_name(name) && !extension().empty()) name = fs::path(name).stem();
  const std::string kind = extension() == ".v" ? "_vertices" : extension() == ".e" ? "_edges" : "";
  const bool is_extension_telling = has_any(words_of(extension()), "nodes vertices edges");
  Words words = words_of(is_extension_telling ? name : fs::path(name).stem().string() + kind);
  const auto part =
      std::ranges::find_if(words, [](const auto& word) { return has_any({word}, "part shard chunk"); });
  if (words.end() - part > 1 && (part[1].size() == 1 || part[1][0] <= '9')) words.erase(part, words.end());
  std::erase_if(words, [](const std::string& word) { return word[0] >= '0' && word[0] <= '9'; });
  return snake_case(words);
}

// A part named only by a number takes the name of its folder, passing over those like day=2024-03-01.
std::string nearest_name(const fs::path& start) {
  for (fs::path path = fs::absolute(start).lexically_normal(); path.has_relative_path();
       path = path.parent_path()) {
    std::string name = table_name(path.filename());
    if (!name.empty() && path.filename().string().find('=') == std::string::npos) return name;
  }
  return "table";
}

// Unset for a file with nothing in it.
std::optional<ProbedFile> probe(const ListedFile& listed, const DraftOptions& options) {
  ProbedFile file{.path = listed.name, .table = listed.is_pipe ? "input" : nearest_name(listed.name)};
  SourceSpec& spec = file.source.spec;
  spec.paths = {listed.name};
  Unpacker unpacker(listed, std::nullopt);
  const auto data = unpacker.next();
  if (!data) return std::nullopt;
  if (data->format == FileFormat::csv || data->format == FileFormat::tsv) {
    spec.encoding = options.encoding;
    spec.delimiter = options.delimiter == "\\t" ? "\t" : options.delimiter;
    ProbedFile unprobed = file;
    probe_delimited(*decode_text(data->bytes, spec.encoding), data->format, file);
    check_next_member(unpacker, file, std::move(unprobed));
  } else if (data->format == FileFormat::json || data->format == FileFormat::jsonl) {
    spec.encoding = options.encoding;
    return file;
  } else {
    for (const SourceColumn& column : open_file_source(spec, ".")->describe({}).columns) {
      file.columns.insert(fold_name(column.name));
    }
  }
  return file.columns.empty() ? std::nullopt : std::optional(file);
}

std::vector<ProbedFile> probe_all(const std::vector<std::string>& paths, const DraftOptions& options,
                                  std::vector<std::string>& notes) {
  check_encoding(options.encoding);
  if (const auto problems = list_files({.paths = paths}, ".").problems; !problems.empty())
    throw UsageError(problems);
  std::vector<ProbedFile> files;
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    Listing listing = list_files({.paths = {path}}, ".");
    notes.insert(notes.end(), listing.notes.begin(), listing.notes.end());
    for (ListedFile& listed : listing.files) {
      if (listed.is_pipe) Pipe::of(listed).update(listed, true);
      if (!seen.insert(listed.path.lexically_normal()).second) continue;
      if (auto file = probe(listed, options)) {
        file->given_as = path;
        files.push_back(std::move(*file));
      } else {
        notes.push_back(printable(listed.shown) + " is empty, and is left out");
      }
    }
  }
  return files;
}

// A folder such as transfers/, holding only north.csv and south.csv with the same columns, is one table.
void name_uniform_folders(std::vector<ProbedFile>& files) {
  std::map<fs::path, std::vector<ProbedFile*>> folders;
  for (ProbedFile& file : files) folders[fs::path(file.path).parent_path()].push_back(&file);
  for (const auto& [folder, members] : folders) {
    const ProbedFile& first = *members.front();
    const auto is_alike = [&](const ProbedFile* file) { return file->columns == first.columns; };
    const auto is_namesake = [&](const ProbedFile* file) { return file->table == first.table; };
    const bool was_named = fs::path(first.given_as).lexically_normal() == first.path;
    if (folder.empty() || was_named || first.columns.empty() || !std::ranges::all_of(members, is_alike) ||
        std::ranges::all_of(members, is_namesake)) {
      continue;
    }
    const std::string name = nearest_name(folder);
    if (has_any({name}, "data export exports input files csv graph edges relationships nodes vertices"))
      continue;
    for (ProbedFile* file : members) file->table = name;
    members.front()->source.notes.push_back(fmt::format(
        "the files in {} have the same columns, and are taken for parts of one table; if they are "
        "not, give them to init one by one",
        printable(folder.string())));
  }
}

// The folder or glob that stands for just these files, if there is one, so that later parts are loaded too.
std::vector<std::string> shortest_paths(const std::vector<const ProbedFile*>& parts) {
  std::vector<std::string> paths;
  paths.reserve(parts.size());
  for (const ProbedFile* part : parts) paths.push_back(part->path);
  std::ranges::sort(paths);
  std::vector<std::string> candidates = {parts[0]->given_as};
  if (paths.size() > 1) {
    const std::string& first = paths.front();
    std::string common(first.begin(), std::ranges::mismatch(first, paths.back()).in1);
    // users-2024-0 becomes users-, to match next year's parts as well.
    common = common.substr(0, common.find_first_of("0123456789", common.find_last_not_of("0123456789-") + 1));
    if (common.find('/') != std::string::npos) candidates.push_back(fs::path(common).parent_path());
    if (printable(common) == common)
      candidates.push_back(common + '*' + fs::path(first).extension().string());
  }
  for (const std::string& candidate : candidates) {
    if (std::ranges::equal(list_files({.paths = {candidate}}, ".").files, paths, {}, &ListedFile::name)) {
      return {candidate};
    }
  }
  return paths;
}

}  // namespace

std::vector<FoundSource> find_sources(const std::vector<std::string>& paths, const DraftOptions& options,
                                      std::vector<std::string>& notes) {
  std::vector<ProbedFile> files = probe_all(paths, options, notes);
  name_uniform_folders(files);
  std::vector<std::vector<const ProbedFile*>> tables;
  for (const ProbedFile& file : files) {
    const auto table = std::ranges::find_if(tables, [&](const auto& parts) {
      return parts[0]->table == file.table && parts[0]->columns == file.columns &&
             parts[0]->source.spec.delimiter == file.source.spec.delimiter;
    });
    (table == tables.end() ? tables.emplace_back() : *table).push_back(&file);
  }
  std::vector<FoundSource> sources;
  std::vector<std::string> names;
  for (const auto& parts : tables) {
    FoundSource& source = sources.emplace_back(parts[0]->source);
    source.spec.name = claim_name(parts[0]->table, names);
    source.spec.paths = shortest_paths(parts);
  }
  return sources;
}

}  // namespace edgemill::draft
