// The FileSystem of a POSIX host.

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "storage/file_system.h"

namespace hopwave {
namespace {

[[noreturn]] void FailTo(const char* verb, const Path& path, int error) {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  Fail(full ? ErrorCode::kResourceExhausted : ErrorCode::kFailedPrecondition,
       "cannot {} {}: {}; {}", verb, Quote(path.string()), std::generic_category().message(error),
       full ? "free some space on its disk, or unload a graph"
            : "check the state directory's permissions and its disk");
}

// A link in the state directory could lead anywhere, and have a file there cut or removed.
void RefuseLink(const Path& path) {
  std::error_code missing;
  if (!std::filesystem::is_symlink(path, missing)) return;
  Fail(ErrorCode::kFailedPrecondition,
       "{} is a link, and none is followed inside the state directory; put what it leads to in its "
       "place, or remove it",
       Quote(path.string()));
}

// Makes a system call, again if a signal interrupts it.
template <typename Call>
auto Checked(const char* verb, const Path& path, Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) return result;
    const int error = errno;
    if (error == ELOOP) RefuseLink(path);
    if (error != EINTR) FailTo(verb, path, error);
  }
}

class Descriptor {
 public:
  Descriptor(Path path, int flags)
      : path_(std::move(path)), number_(Checked("open", path_, [&] {
          return open(path_.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
        })) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  const Path& path() const { return path_; }

  // Returns function(the descriptor, arguments...).
  template <typename Function, typename... Arguments>
  auto Call(const char* verb, Function function, Arguments... arguments) const {
    return Checked(verb, path_, [&] { return function(number_, arguments...); });
  }

 private:
  Path path_;
  int number_;
};

class LocalInput final : public InputFile {
 public:
  explicit LocalInput(const Path& path) : file_(path, O_RDONLY | O_NOFOLLOW) {}

  uint64_t size() const override { return file_.Call("measure", lseek, 0, SEEK_END); }

  void Read(uint64_t offset, std::span<std::byte> bytes) const override {
    for (size_t done = 0; done < bytes.size();) {
      const ssize_t count = file_.Call("read", pread, bytes.data() + done, bytes.size() - done,
                                       static_cast<off_t>(offset + done));
      if (count == 0) FailTo("read", file_.path(), EIO);
      done += count;
    }
  }

 private:
  Descriptor file_;
};

class LocalOutput final : public OutputFile {
 public:
  LocalOutput(const Path& path, uint64_t keep)
      : file_(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW) {
    file_.Call("write", ftruncate, static_cast<off_t>(keep));
  }

  void Append(std::span<const std::byte> bytes) override {
    while (!bytes.empty()) {
      bytes = bytes.subspan(file_.Call("write", write, bytes.data(), bytes.size()));
    }
  }

  void Sync() override { file_.Call("sync", fdatasync); }
  void Uncache() override { file_.Call("sync", posix_fadvise, 0, 0, POSIX_FADV_DONTNEED); }

 private:
  Descriptor file_;
};

class Local final : public FileSystem {
 public:
  std::unique_ptr<InputFile> OpenToRead(const Path& path) override {
    if (access(path.c_str(), F_OK) != 0 && errno == ENOENT) return nullptr;
    return std::make_unique<LocalInput>(path);
  }

  std::unique_ptr<OutputFile> OpenToAppend(const Path& path, uint64_t keep) override {
    return std::make_unique<LocalOutput>(path, keep);
  }

  void Rename(const Path& from, const Path& to) override {
    Checked("move", from, [&] { return rename(from.c_str(), to.c_str()); });
  }

  void RemoveFile(const Path& path) override {
    Checked("remove", path, [&] { return unlink(path.c_str()); });
  }

  bool IsFolder(const Path& path) override {
    std::error_code ignored;
    return std::filesystem::is_directory(path, ignored);
  }

  void MakeFolder(const Path& path) override {
    if (mkdir(path.c_str(), S_IRWXU) == 0) return;
    const int error = errno;
    RefuseLink(path);
    if (!IsFolder(path)) FailTo("make the folder", path, error);
  }

  void RemoveFolder(const Path& path) override {
    Checked("remove", path, [&] { return rmdir(path.c_str()); });
  }

  void SyncFolder(const Path& path) override {
    Descriptor(path, O_RDONLY | O_DIRECTORY).Call("sync", fsync);
  }

  std::vector<std::string> List(const Path& folder) override {
    RefuseLink(folder);
    std::vector<std::string> names;
    try {
      for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        names.push_back(entry.path().filename());
      }
    } catch (const std::filesystem::filesystem_error& error) {
      FailTo("list", folder, error.code().value());
    }
    std::ranges::sort(names);
    return names;
  }

  // An flock belongs to the open file, so it also keeps out a second user in this process.
  std::shared_ptr<void> TryLock(const Path& path) override {
    auto file = std::make_shared<Descriptor>(path, O_RDWR | O_CREAT | O_NOFOLLOW);
    const int locked = file->Call("lock", [](int number) {
      if (flock(number, LOCK_EX | LOCK_NB) == 0) return 1;
      return errno == EWOULDBLOCK ? 0 : -1;
    });
    return locked == 1 ? file : nullptr;
  }
};

}  // namespace

FileSystem& LocalFileSystem() {
  static Local local;
  return local;
}

}  // namespace hopwave
