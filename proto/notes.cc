#include "proto/notes.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace hopwave::wire {
namespace {

// `attach` is bind or connect.
template <typename Attach>
Descriptor OpenAt(const std::string& path, Attach attach) {
  sockaddr_un name = {.sun_family = AF_UNIX};
  if (path.size() >= sizeof(name.sun_path)) {
    errno = ENAMETOOLONG;
    return Descriptor();
  }
  path.copy(name.sun_path, path.size());
  Descriptor opened(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (opened && attach(opened.get(), reinterpret_cast<sockaddr*>(&name), sizeof(name)) == 0) {
    return opened;
  }
  return Descriptor();
}

// A note, with room for exactly one descriptor. The kernel closes any more that come.
struct Packet {
  explicit Packet(const Note& first) : note(first) {}
  Packet(const Packet&) = delete;

  Note note;
  iovec body{&note, sizeof(note)};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &body,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = CMSG_LEN(sizeof(int))};
};

}  // namespace

Descriptor ListenForNotes(const std::string& path) {
  Descriptor listener = OpenAt(path, bind);
  return listener && listen(listener.get(), SOMAXCONN) == 0 ? std::move(listener) : Descriptor();
}

Descriptor ConnectForNotes(const std::string& path) { return OpenAt(path, connect); }

bool SendNote(const Descriptor& socket, const Note& note, const Descriptor& file) {
  Packet packet(note);
  if (file) {
    cmsghdr* const rights = CMSG_FIRSTHDR(&packet.message);
    rights->cmsg_len = CMSG_LEN(sizeof(int));
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    const int number = file.get();
    std::memcpy(CMSG_DATA(rights), &number, sizeof(number));
  } else {
    packet.message.msg_controllen = 0;
  }
  return sendmsg(socket.get(), &packet.message, MSG_NOSIGNAL) == sizeof(note);
}

std::optional<Note> ReceiveNote(const Descriptor& socket, Descriptor& file) {
  Packet packet({});
  const ssize_t bytes = recvmsg(socket.get(), &packet.message, MSG_CMSG_CLOEXEC);
  if (bytes < 0 && errno == EAGAIN) return std::nullopt;
  int number = -1;
  const cmsghdr* const rights = bytes < 0 ? nullptr : CMSG_FIRSTHDR(&packet.message);
  if (rights != nullptr && rights->cmsg_type == SCM_RIGHTS &&
      rights->cmsg_len == CMSG_LEN(sizeof(int))) {
    std::memcpy(&number, CMSG_DATA(rights), sizeof(number));
  }
  file = Descriptor(number);
  return bytes == sizeof(Note) ? packet.note : Note();
}

}  // namespace hopwave::wire
