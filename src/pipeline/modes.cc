#include "pipeline/modes.h"

#include <arrow/type.h>
#include <fmt/format.h>

#include "core/names.h"
#include "job/update_names.h"
#include "store/updates.h"

namespace edgemill::pipeline {
namespace {

void add_update(MappingPlan& plan, const UpdateSpec& update, Findings& findings) {
  const std::string& name = job::update_name(update.strategy);
  const Property* property = find_named(plan.shape.properties, update.property);
  if (plan.job.table != nullptr) {
    findings.mistake(update.line, "a table's row is only ever replaced", "remove `update`");
  } else if (plan.shape.mode != Mode::append) {
    findings.mistake(update.line,
                     plan.shape.mode == Mode::mirror
                         ? fmt::format("a mirror equals its source, so it cannot update by {}", name)
                         : "a mapping that deletes updates nothing",
                     "remove `update`, or use mode: append");
  } else if (plan.job.edge != nullptr && !plan.job.edge->key) {
    findings.mistake(update.line, "these edges have no key, so no row updates another",
                     "add `key: []` for one edge per pair, or list its columns");
  } else if (property == nullptr) {
    // A source that is empty or unreadable shows no columns.
    if (plan.is_undescribed || (plan.shape.properties.empty() && !plan.job.spec->properties)) return;
    findings.mistake(update.line, "this mapping has no property " + quote(update.property),
                     suggest(update.property, names_of(plan.shape.properties), "properties"));
  } else if (!store::suits(update.strategy, *property->type)) {
    findings.mistake(update.line,
                     fmt::format("{} is a {}, which cannot be updated by {}", quote(update.property),
                                 type_name(*property->type), name),
                     "sum takes numbers; min and max also text and times; union, intersection, append and "
                     "eliminate take lists and sets");
  } else {
    plan.shape.updates[update.property] = update.strategy;
  }
}

}  // namespace

void check_mode(MappingPlan& plan, bool follows, Findings& findings) {
  const int line = plan.job.spec->line;
  for (const UpdateSpec& update : plan.job.spec->updates) {
    if (update.strategy != Update::last) add_update(plan, update, findings);
  }
  const SourceSpec* source = plan.job.source;
  if (source == nullptr) return;
  const bool is_stream = source->url.starts_with("kafka:");
  const bool has_cursor = !source->cursor.empty();
  if (plan.shape.mode == Mode::mirror) {
    if (!source->window && !is_stream && !has_cursor) return;
    findings.mistake(line,
                     fmt::format("a mirror reads all of its source at once, and {} {}", quote(source->name),
                                 source->window ? "has a window"
                                 : has_cursor   ? "has a cursor"
                                                : "is a stream"),
                     plan.job.table != nullptr
                         ? "use mode: append; for files, end `into` with a slash to get one for each version"
                         : "use mode: append, with another mapping in mode: delete");
  } else if (has_cursor && (plan.job.doubles_rows() || plan.job.accumulates())) {
    findings.mistake(
        line,
        fmt::format("the rows at the cursor of {} are read again by the next load, and would count twice",
                    quote(source->name)),
        plan.job.doubles_rows() ? "add a `key`, or remove the cursor and use mode: mirror"
                                : "sum in the query, and remove `update`");
  } else if (follows && !source->is_files() && !is_stream && !has_cursor) {
    findings.mistake(
        line, fmt::format("nothing tells which rows of {} are new", quote(source->name)),
        !source->url.empty() ? "give the source a `cursor`, or use mode: mirror" : "use mode: mirror");
  }
}

}  // namespace edgemill::pipeline
