#include "server/memory/sessions.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave::server {

Sessions::Sessions(std::shared_ptr<Scheduler> scheduler)
    : commons_(std::move(scheduler)),
      poller_(epoll_create1(EPOLL_CLOEXEC)),
      stop_(eventfd(0, EFD_CLOEXEC)) {
  if (!poller_ || !stop_) Fail(ErrorCode::kResourceExhausted, "the process has no descriptor left");
  // Results hold descriptors, and must not keep clients from connecting.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  Watch(EPOLL_CTL_ADD, stop_.get(), EPOLLIN);
  thread_ = std::jthread([this] { Serve(); });
}

Sessions::~Sessions() {
  eventfd_write(stop_.get(), 1);
  thread_.join();
  for (const Listener& listener : listeners_) unlink(listener.path.c_str());
}

void Sessions::ListenBeside(const std::string& path) {
  const std::string own = path + std::string(wire::kNotesSuffix);
  std::error_code missing;
  if (std::filesystem::is_socket(std::filesystem::symlink_status(own, missing))) {
    unlink(own.c_str());  // A crash has left it.
  }
  Descriptor socket = wire::ListenForNotes(own);
  if (!socket) {
    const std::string cause = std::generic_category().message(errno);
    Fail(ErrorCode::kFailedPrecondition, "cannot listen on {}: {}", Quote(own), cause);
  }
  const std::lock_guard lock(mutex_);
  // Only its edges, or a client that cannot be accepted would keep the thread spinning.
  Watch(EPOLL_CTL_ADD, socket.get(), EPOLLIN | EPOLLET);
  listeners_.push_back({own, std::move(socket)});
}

void Sessions::Watch(int operation, int socket, uint32_t events) const {
  epoll_event event{.events = events, .data = {.fd = socket}};
  epoll_ctl(poller_.get(), operation, socket, &event);
}

std::shared_ptr<Session> Sessions::Find(const wire::MemoryKey& key) {
  const std::lock_guard lock(mutex_);
  const auto known = by_key_.find(key);
  return known != by_key_.end() ? known->second : Admit(key);
}

void Sessions::AcceptAll() {
  for (const Listener& listener : listeners_) {
    constexpr int kFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;
    for (int socket = 0;
         (socket = accept4(listener.socket.get(), nullptr, nullptr, kFlags)) >= 0;) {
      peers_[socket] = {Descriptor(socket)};
      Watch(EPOLL_CTL_ADD, socket, EPOLLRDHUP);
    }
  }
}

// The client sent its key before it made the call, so that is here by now if it ever will be.
std::shared_ptr<Session> Sessions::Admit(const wire::MemoryKey& key) {
  AcceptAll();
  for (auto& [socket, peer] : peers_) {
    if (peer.session != nullptr) continue;
    if (Descriptor unwanted; !peer.key) {
      const std::optional<wire::Note> note = wire::ReceiveNote(peer.socket, unwanted);
      if (note && note->kind == wire::Note::Kind::kHello) peer.key = {note->region, note->call};
    }
    if (peer.key != key) continue;
    peer.session = std::make_shared<Session>(std::move(peer.socket), commons_);
    Watch(EPOLL_CTL_MOD, socket, EPOLLIN | EPOLLRDHUP);
    return by_key_[key] = peer.session;
  }
  return nullptr;
}

void Sessions::Serve() {
  for (epoll_event event{};;) {
    if (epoll_wait(poller_.get(), &event, 1, -1) != 1) continue;
    if (event.data.fd == stop_.get()) return;
    Attend(event.data.fd, event.events);
  }
}

void Sessions::Attend(int socket, uint32_t events) {
  std::shared_ptr<Session> session;  // If this is the last of it, it goes after the lock.
  std::unique_lock lock(mutex_);
  const auto peer = peers_.find(socket);
  if (peer == peers_.end()) return AcceptAll();
  session = peer->second.session;
  if (session != nullptr) {
    lock.unlock();
    const bool stays = session->ReadNotes() && (events & EPOLLRDHUP) == 0;
    lock.lock();
    if (stays) return;
    by_key_.erase(*peer->second.key);
  }
  Watch(EPOLL_CTL_DEL, socket, 0);
  peers_.erase(peer);
}

}  // namespace hopwave::server
