#pragma once

#include <functional>
#include <memory>
#include <span>

#include "monitor/exposition.h"
#include "monitor/probe.h"

namespace spindle::monitor {

// The process's metrics. It needs nothing of any loop, so it works during a stall.
Exposition gather_metrics(std::span<const std::shared_ptr<Probe>> probes);

void add_histogram(Exposition& out, const Exposition::Family& family, const std::string& labels,
                   const DurationHistogram& histogram);

// Lets a module add metrics of its own. `source` is called on the monitor's thread, for good.
void add_metrics_source(std::function<void(Exposition&)> source);

}  // namespace spindle::monitor
