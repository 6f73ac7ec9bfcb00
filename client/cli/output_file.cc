#include "client/cli/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/text.h"

namespace hopwave::cli {
namespace {

std::atomic<const char*> draft_in_progress = nullptr;

void RemoveDraftAndEnd(int number) {
  if (const char* draft = draft_in_progress) unlink(draft);
  signal(number, SIG_DFL);
  raise(number);
}

void RemoveOnInterrupt(const char* draft) {
  draft_in_progress = draft;
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
    if (signal(number, RemoveDraftAndEnd) == SIG_IGN) signal(number, SIG_IGN);
  }
  // A file size limit then fails the write instead of ending the process.
  signal(SIGXFSZ, SIG_IGN);
}

mode_t NewFileMode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

OutputFile::OutputFile(const std::filesystem::path& path)
    : action_("write " + Quote(path.string())), destination_(path) {
  struct stat existing = {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  // Standard output may lead to a file that the shell opened, and that is not ours to replace.
  if (exists && (!S_ISREG(existing.st_mode) || path == "/dev/stdout")) {
    file_ = Descriptor(Checked(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), action_));
    return;
  }
  if (exists) {
    Checked(access(path.c_str(), W_OK), action_);
    destination_ = std::filesystem::canonical(path);  // A link stays a link.
  }
  draft_ = destination_.parent_path() / ".hopwave-XXXXXX";
  file_ = Descriptor(Checked(mkostemp(draft_.data(), O_CLOEXEC), action_));
  RemoveOnInterrupt(draft_.c_str());
  fchmod(file_.get(), exists ? existing.st_mode & 0777 : NewFileMode());
}

OutputFile::~OutputFile() {
  if (const char* draft = draft_in_progress.exchange(nullptr)) unlink(draft);
}

void OutputFile::CheckWritable(const std::filesystem::path& path) {
  // Opening a pipe would end its reader's input.
  std::error_code missing;
  if (!std::filesystem::is_fifo(path, missing)) const OutputFile trial(path);
}

void OutputFile::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(Checked(write(file_.get(), bytes.data(), bytes.size()), action_));
  }
}

void OutputFile::WriteIfLong(std::string& block) {
  constexpr size_t kBlockBytes = size_t{1} << 20;
  if (block.size() < kBlockBytes) return;
  Write(block);
  block.clear();
}

void OutputFile::Commit() {
  Checked(file_.Close(), action_);
  if (draft_.empty()) return;
  Checked(std::rename(draft_.c_str(), destination_.c_str()), action_);
  draft_in_progress = nullptr;
}

}  // namespace hopwave::cli
