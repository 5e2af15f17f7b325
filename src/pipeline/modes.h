#pragma once

#include "pipeline/plan.h"

namespace edgemill::pipeline {

// Checks a planned mapping's mode and update strategies, and puts the strategies in its shape.
void check_mode(MappingPlan& plan, bool follows, Findings& findings);

}  // namespace edgemill::pipeline
