#include "tests/engine/thread_processes.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "base/fail.h"
#include "engine/runtime/remote/process_link.h"

namespace hopwave::testing {
namespace {

struct Post {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::pair<uint32_t, uint32_t>, std::deque<std::vector<std::byte>>> letters;
  std::string failure;
};

class ThreadProcess final : public ProcessGroup {
 public:
  ThreadProcess(std::shared_ptr<Post> post, uint32_t index, uint32_t count)
      : post_(std::move(post)), own_{index, count, index, count} {}

  const Membership& membership() const override { return own_; }

  void Send(uint32_t to, std::span<const std::byte> bytes) override {
    Wait();
    const std::lock_guard lock(post_->mutex);
    post_->letters[{own_.index, to}].emplace_back(bytes.begin(), bytes.end());
    post_->changed.notify_all();
  }

  void Receive(uint32_t from, std::span<std::byte> bytes) override {
    std::unique_lock lock(post_->mutex);
    auto& letters = post_->letters[{from, own_.index}];
    post_->changed.wait(lock, [&] { return !letters.empty() || !post_->failure.empty(); });
    if (letters.empty()) throw Error(ErrorCode::kUnavailable, post_->failure);
    if (letters.front().size() != bytes.size()) Fail(ErrorCode::kInternal, "the sizes differ");
    std::ranges::copy(letters.front(), bytes.begin());
    letters.pop_front();
  }

  void BroadcastFromFirst(std::span<std::byte> bytes) override {
    if (own_.index != 0) return Receive(0, bytes);
    for (uint32_t to = 1; to < own_.count; ++to) Send(to, bytes);
  }

  void OrIntoFirst(std::span<std::byte> bytes) override { FoldIntoFirst(bytes, std::bit_or()); }

  void AllReduceSum(Word* words, size_t count) override {
    FoldIntoFirst(std::span(words, count), std::plus());
    BroadcastFromFirst(std::as_writable_bytes(std::span(words, count)));
  }

  void AllReduceMin(uint32_t* numbers, size_t count) override {
    FoldIntoFirst(std::span(numbers, count), [](uint32_t a, uint32_t b) { return std::min(a, b); });
    BroadcastFromFirst(std::as_writable_bytes(std::span(numbers, count)));
  }

  void AllGather(std::initializer_list<Parts> arrays) override {
    for (const Parts& parts : arrays) {
      for (uint32_t to = 0; to < own_.count; ++to) Send(to, Part(parts, own_.index));
      for (uint32_t from = 0; from < own_.count; ++from) Receive(from, Part(parts, from));
    }
  }

  void AllToAll(Parts send, void* receive) override {
    for (uint32_t to = 0; to < own_.count; ++to) Send(to, Part(send, to));
    for (uint32_t from = 0; from < own_.count; ++from) {
      Receive(from, Part({receive, send.bytes_each}, from));
    }
  }

  void Wait() override {
    if (const std::string cause = failure(); !cause.empty()) {
      throw Error(ErrorCode::kUnavailable, cause);
    }
  }

  void Interrupt() override {
    const std::lock_guard lock(post_->mutex);
    if (post_->failure.empty()) post_->failure = fmt::format("rank {} has given up", own_.index);
    post_->changed.notify_all();
  }

  std::string failure() const override {
    const std::lock_guard lock(post_->mutex);
    return post_->failure;
  }

  void Abandon() override { Interrupt(); }
  void Leave() override {}

 private:
  static std::span<std::byte> Part(Parts parts, uint32_t rank) {
    return {parts.of(rank), parts.bytes_each};
  }

  template <typename T, typename Fold>
  void FoldIntoFirst(std::span<T> own, Fold fold) {
    if (own_.index != 0) return Send(0, std::as_bytes(own));
    std::vector<T> other(own.size());
    for (uint32_t from = 1; from < own_.count; ++from) {
      Receive(from, std::as_writable_bytes(std::span(other)));
      std::ranges::transform(own, other, own.begin(), fold);
    }
  }

  std::shared_ptr<Post> post_;
  Membership own_;
};

struct Followed {
  std::vector<std::shared_ptr<ProcessGroup>> ends;
  std::vector<std::jthread> followers;
};

}  // namespace

std::vector<std::shared_ptr<ProcessGroup>> GroupOfThreads(uint32_t count) {
  const auto post = std::make_shared<Post>();
  std::vector<std::shared_ptr<ProcessGroup>> ends(count);
  for (uint32_t index = 0; index < count; ++index) {
    ends[index] = std::make_shared<ThreadProcess>(post, index, count);
  }
  return ends;
}

std::vector<Rank> OpenFollowedRank(RankOptions options, uint32_t count) {
  const auto followed = std::make_shared<Followed>(Followed{GroupOfThreads(count)});
  for (uint32_t index = 1; index < count; ++index) {
    options.processes = followed->ends[index];
    followed->followers.emplace_back([options] {
      try {
        Follow(std::move(OpenRanks(options).ranks.front()));
      } catch (const Error&) {
        options.processes->Abandon();  // As a process that ends would.
      }
    });
  }
  options.processes = {followed, followed->ends.front().get()};
  return OpenRanks(options).ranks;
}

}  // namespace hopwave::testing
