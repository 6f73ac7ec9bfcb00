#include "engine/host_workspace.h"

#include "base/thread_team.h"

namespace hopwave {

HostWorkspaces::HostWorkspaces() { idle_.reserve(size_t{2} * AvailableCores()); }

HostWorkspaces::Lease HostWorkspaces::Borrow() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return {new HostWorkspace, {this}};
  Lease lease(idle_.back().release(), {this});
  idle_.pop_back();
  return lease;
}

void HostWorkspaces::GiveBack::operator()(HostWorkspace* workspace) const {
  std::unique_ptr<HostWorkspace> owned(workspace);
  owned->rules.avoided().Release();
  owned->sources.Release();
  owned->targets.Release();
  const std::lock_guard lock(pool->mutex_);
  if (pool->idle_.size() < pool->idle_.capacity()) pool->idle_.push_back(std::move(owned));
}

}  // namespace hopwave
