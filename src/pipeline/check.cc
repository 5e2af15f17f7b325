#include <arrow/api.h>
#include <arrow/compute/api_vector.h>
#include <fmt/format.h>

#include "core/arrow_status.h"
#include "core/ids.h"
#include "core/names.h"
#include "pipeline/load.h"
#include "pipeline/mapped_rows.h"
#include "pipeline/reload.h"
#include "pipeline/targets.h"
#include "standing/standing.h"

namespace edgemill::pipeline {
namespace {

constexpr std::int64_t preview_block_bytes = 64 << 10;
constexpr std::int64_t most_rows_tried = 10'000;
constexpr std::size_t rejects_previewed = 3;

class Preview {
 public:
  Preview(const MappingPlan& plan, const Schema& schema, std::int64_t rows) : plan_(plan), wanted_(rows) {
    arrow::FieldVector fields;
    for (const EndShape& end : plan.shape.ends) {
      const IdType& type = id_types_.emplace_back(find_named(schema.vertices, end.label)->id_type);
      fields.push_back(arrow::field(!plan.shape.is_edges() ? "_id"
                                    : fields.empty()       ? "_from"
                                                           : "_to",
                                    IdColumnBuilder({type}).type()));
    }
    for (const Property& property : plan.shape.properties)
      fields.push_back(arrow::field(property.name, property.type));
    batches_.push_back(require(arrow::RecordBatch::MakeEmpty(arrow::schema(fields))));
  }

  MappingPreview read() {
    MappingPreview preview{plan_.shape.name};
    std::int64_t tried = 0;
    const auto wants_more = [&] { return wanted_ > 0 && tried < most_rows_tried; };
    for (const auto& split : plan_.source->splits()) {
      if (!wants_more()) break;
      const auto reader = split->open({plan_.request.columns, preview_block_bytes});
      for (std::unique_ptr<Block> block; wants_more() && (block = reader->next());) {
        MappedRows rows(plan_, block->decode());
        add(rows);
        tried += rows.row_counts().read;
        for (RejectedRow& row : rows.rejected_rows()) {
          if (preview.rejects.size() < rejects_previewed) preview.rejects.push_back(std::move(row.problem));
        }
      }
    }
    preview.rows = require(arrow::ConcatenateRecordBatches(batches_));
    return preview;
  }

 private:
  void add(const MappedRows& rows) {
    std::vector<std::int64_t> chosen;
    for (std::int64_t i = 0; i < rows.count && std::ssize(chosen) < wanted_; ++i) {
      if (rows.live[i] != 0) chosen.push_back(i);
    }
    arrow::ArrayVector columns;
    for (std::size_t end = 0; end < rows.ends.size(); ++end) {
      const IdKeys keys(rows.ends[end]);
      IdColumnBuilder ids({id_types_[end]});
      for (const std::int64_t i : chosen) ids.append(id_types_[end], keys[i]);
      columns.push_back(ids.finish());
    }
    const arrow::Int64Array indexes(std::ssize(chosen), arrow::Buffer::Wrap(chosen));
    for (const auto& property : rows.properties)
      columns.push_back(require(arrow::compute::Take(*property, indexes)));
    batches_.push_back(arrow::RecordBatch::Make(batches_[0]->schema(), indexes.length(), columns));
    wanted_ -= indexes.length();
  }

  const MappingPlan& plan_;
  std::int64_t wanted_;
  std::vector<IdType> id_types_;
  arrow::RecordBatchVector batches_;
};

}  // namespace

CheckReport run_check(const Job& job, int preview_rows, bool follows) {
  Findings findings(job);
  Schema schema;
  MappingStates states;
  standing::StandingTraversals::Stored traversals;
  const auto target = open_target(job, nullptr, local_file_system(), findings);
  if (target) {
    schema = target->schema();
    states = target->mapping_states();
    const auto edited = edited_mappings(job, states);
    for (const JobMapping& mapping : edited) {
      findings.note(fmt::format("mapping {} has been edited since it was loaded, so `load` needs --reload",
                                quote(mapping.name)));
    }
    if (!edited.empty()) plan_reload(job, job_identity(job, nullptr), states, schema, findings);
    traversals = target->graph().snapshot()->manifest().traversals;
  }
  const Plan plan = make_plan(job, target.get(), std::move(schema), states, {.follows = follows}, findings);
  vet_plan(plan, target.get(), false, findings);
  const standing::StandingTraversals checked(job, traversals, plan.whole_schema(findings), {},
                                             [&](Problem mistake) { findings.add(std::move(mistake)); });
  findings.throw_mistakes();
  CheckReport report{.notes = findings.notes()};
  for (const MappingPlan& mapping : plan.mappings)
    report.mappings.push_back(Preview(mapping, plan.schema, preview_rows).read());
  return report;
}

}  // namespace edgemill::pipeline
