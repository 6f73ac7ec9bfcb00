// What the handlers work on. A handler only translates between the API and the engine.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "base/by_type.h"
#include "base/mappings.h"
#include "engine/engine.h"
#include "engine/runtime/pool.h"
#include "server/access/access.h"
#include "server/access/data_dir.h"
#include "server/calls/call.h"
#include "server/memory/call_memory.h"
#include "server/rpc/references.h"
#include "server/rpc/replies.h"
#include "server/rpc/requests.h"
#include "server/rpc/snapshots.h"

namespace hopwave::server {

// What the server has on disk.
struct Folders {
  const DataDir* data_dir = nullptr;
  bool durable = false;                     // Whether it has a state directory.
  std::vector<Restored> set_aside;          // What that holds, and is not being served.
  std::function<void()> on_change = [] {};  // Called when a version has come or gone.
};

// Thread-safe.
class Served {
 public:
  Served(Engine& its_engine, const Access& its_access, Folders its_folders, Sessions* sessions)
      : engine(its_engine),
        access(its_access),
        folders(std::move(its_folders)),
        sessions_(sessions) {}

  Catalog& catalog() const { return engine.catalog(); }

  FoundGraph Locate(std::string_view reference) {
    return Reference::IsSnapshot(reference) ? snapshots.Use(reference)
                                            : server::Locate(catalog(), reference);
  }
  std::shared_ptr<const Graph> Find(std::string_view reference) { return Locate(reference).graph; }
  // Refuses a snapshot.
  std::shared_ptr<const Graph> FindToChange(std::string_view reference) const {
    return server::Locate(catalog(), reference).graph;
  }

  CallMemory MemoryOf(const Call& call) const { return {sessions_, call.context()}; }

  // A result that has its memory from an earlier call. Borrow it before finding the graph, so that
  // an unload after that is sure to free the result too.
  template <typename Result>
  typename Pool<Result>::Lease BorrowResult() {
    static constexpr size_t kMostKept = 4;
    const auto make = [this] {
      auto pool = std::make_shared<Pool<Result>>(kMostKept);
      const std::lock_guard lock(mutex_);
      clearers_.emplace_back([pool] { pool->Clear(); });
      return pool;
    };
    return results_.Get<Pool<Result>>(make).Borrow();
  }

  void ClearResults() {
    std::unique_lock lock(mutex_);
    const std::vector<std::function<void()>> clearers = clearers_;
    lock.unlock();
    for (const auto& clear : clearers) clear();
  }

  // Gives back the memory that is kept for later calls.
  void Trim() {
    ClearResults();
    ReleaseSpareBlocks();
    if (sessions_ != nullptr) sessions_->Trim();
  }

  void NoteChange() {
    Trim();  // What is kept may have been sized for a graph that has gone.
    folders.on_change();
  }

  Engine& engine;
  const Access& access;
  const Folders folders;
  Snapshots snapshots;

 private:
  Sessions* sessions_;
  ByType results_;
  std::mutex mutex_;
  std::vector<std::function<void()>> clearers_;
};

// The four shapes of a handler, by which sides of its call stream.
template <typename Request, typename Response>
using Unary = void(Served&, Call&, const Request&, Response&);
template <typename Request, typename Response>
using Download = void(Served&, Call&, const Request&, Send<Response>);
template <typename Request, typename Response>
using Upload = void(Served&, Call&, Receive<Request>, Response&);
template <typename Request, typename Response>
using Exchange = void(Served&, Call&, Receive<Request>, Send<Response>);

}  // namespace hopwave::server
