#pragma once

#include "doctor/evidence.h"

namespace spindle::doctor {

struct Finding {
  std::string verdict;
  double weight = 0;  // Roughly the share of the service's time that it spoils.
  std::string summary;
  std::string advice;
  std::string code;  // The remedy.
  std::optional<monitor::Frame> culprit;
};

inline constexpr std::array kVerdicts{
    "healthy",        "waiting",        "cpu-bound",    "sync-io",
    "core-saturated", "pool-saturated", "worker-churn", "microtask-starvation",
    "gc-pressure",    "inconclusive"};

// The verdict, and then lesser findings. docs/doctor.md gives the rules.
std::vector<Finding> diagnose(const Recording& recording, const Evidence& evidence);

// "fine", "felt", "health checks at risk" or "critical".
const char* grade_lag(double p99_ms);

}  // namespace spindle::doctor
