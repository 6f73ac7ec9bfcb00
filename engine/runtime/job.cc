#include "engine/runtime/job.h"

#include <vector>

namespace hopwave {
namespace {

std::vector<JobType>& JobTypes() {
  static auto* const types = new std::vector<JobType>();
  return *types;
}

}  // namespace

uint32_t NumberJobType(const JobType& type) {
  JobTypes().push_back(type);
  return static_cast<uint32_t>(JobTypes().size() - 1);
}

const JobType& JobTypeAt(uint32_t number) { return JobTypes().at(number); }

}  // namespace hopwave
