#include "server/access/data_dir.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/fail.h"
#include "base/text.h"
#include "proto/wire.h"

namespace hopwave::server {
namespace {

[[noreturn]] void FailToRead(const std::string& name, int error) {
  if (error == EXDEV) {
    Fail(ErrorCode::kInvalidArgument,
         "{} leads outside the server's --data-dir; give a path relative to that folder, with no "
         "`..` or link that leaves it",
         Quote(name));
  }
  Fail(error == ENOENT ? ErrorCode::kNotFound : ErrorCode::kFailedPrecondition,
       "cannot read {} under the server's --data-dir: {}", Quote(name),
       std::generic_category().message(error));
}

// The kernel keeps every step of the path inside the folder, so a link that is swapped in meanwhile
// cannot lead out either. Without O_NONBLOCK, opening a pipe would wait for a writer.
int OpenBeneath(int folder, const std::string& name) {
  if (name.find('\0') != std::string::npos) FailToRead(name, ENOENT);
  open_how how = {.flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
                  .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
  const auto fd = static_cast<int>(syscall(SYS_openat2, folder, name.c_str(), &how, sizeof(how)));
  if (fd < 0) FailToRead(name, errno);
  return fd;
}

}  // namespace

DataDir::DataDir(const std::string& path)
    : fd_(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {
  if (fd_ >= 0) return;
  const std::string cause = std::generic_category().message(errno);
  Fail(ErrorCode::kFailedPrecondition, "cannot use {} as --data-dir: {}", Quote(path), cause);
}

DataDir::~DataDir() { close(fd_); }

DataFile::DataFile(const DataDir& folder, const std::string& name)
    : name_(name), fd_(OpenBeneath(folder.fd_, name)) {
  struct stat status = {};
  if (fstat(fd_, &status) == 0 && S_ISREG(status.st_mode)) return;
  close(fd_);
  Fail(ErrorCode::kInvalidArgument,
       "{} under the server's --data-dir is not a regular file; name each file to load",
       Quote(name));
}

DataFile::~DataFile() { close(fd_); }

std::string_view DataFile::Read() {
  buffer_.resize(wire::kChunkBytes);
  const ssize_t count = read(fd_, buffer_.data(), buffer_.size());
  if (count < 0) FailToRead(name_, errno);
  return {buffer_.data(), static_cast<size_t>(count)};
}

}  // namespace hopwave::server
