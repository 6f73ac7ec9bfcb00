// The second socket of memory.proto, and the clients that are connected to it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "server/memory/session.h"

namespace hopwave::server {

// A client's notes are not read until a call has named its key, and so has shown its credentials.
// Thread-safe. It must outlive the sessions that it gives out.
class Sessions {
 public:
  explicit Sessions(std::shared_ptr<Scheduler> scheduler);
  ~Sessions();

  // Beside the unix socket at `path`, which the caller has claimed. Raises kFailedPrecondition.
  void ListenBeside(const std::string& path);

  // Null if no client has that key.
  std::shared_ptr<Session> Find(const wire::MemoryKey& key);

  // Memory of the server's own, for a tensor that is sent. Null if there is no room.
  std::unique_ptr<Lease> NewInput(size_t bytes) {
    return commons_.Borrow(commons_.scheduler, bytes, wire::Region::CreatePrivate);
  }

  // Gives back the regions that are kept for later calls.
  void Trim() { commons_.pool.KeepOnly(0); }

 private:
  struct Listener {
    std::string path;
    Descriptor socket;
  };

  // It has a socket until a call names it, and then a session.
  struct Peer {
    Descriptor socket;
    std::optional<wire::MemoryKey> key;
    std::shared_ptr<Session> session;
  };

  void Watch(int operation, int socket, uint32_t events) const;
  void AcceptAll();
  std::shared_ptr<Session> Admit(const wire::MemoryKey& key);
  void Serve();
  void Attend(int socket, uint32_t events);

  Commons commons_;
  const Descriptor poller_;
  const Descriptor stop_;

  std::mutex mutex_;
  std::vector<Listener> listeners_;
  std::map<int, Peer> peers_;  // By the number of the socket.
  std::map<wire::MemoryKey, std::shared_ptr<Session>> by_key_;
  std::jthread thread_;
};

}  // namespace hopwave::server
