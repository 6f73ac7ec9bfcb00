#include "storage/change_log.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {
namespace {

constexpr std::string_view kBatchesTag = "batches";
constexpr std::string_view kMarkTag = "synced";

// The payloads of both start with a version. A record of batches then has a file of its own.
class PayloadOutput final : public OutputFile {
 public:
  explicit PayloadOutput(Array<std::byte>& bytes) : bytes_(bytes) {}
  void Append(std::span<const std::byte> bytes) override {
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }
  void Sync() override {}

 private:
  Array<std::byte>& bytes_;
};

class PayloadInput final : public InputFile {
 public:
  explicit PayloadInput(std::span<const std::byte> bytes) : bytes_(bytes) {}
  uint64_t size() const override { return bytes_.size(); }
  void Read(uint64_t offset, std::span<std::byte> bytes) const override {
    std::ranges::copy(bytes_.subspan(offset, bytes.size()), bytes.begin());
  }

 private:
  std::span<const std::byte> bytes_;
};

Array<std::byte> PayloadOf(std::span<const Change> changes) {
  const auto version = std::as_bytes(std::span(&changes.back().version, 1));
  Array<std::byte> payload(version.begin(), version.end());
  RecordWriter inner(std::make_unique<PayloadOutput>(payload));
  for (const Change& change : changes) change.Write(inner);
  return payload;
}

// A log's bytes, and whatever whole records they have.
class LogImage {
 public:
  struct Record {
    uint64_t version;
    std::span<const std::byte> rest;
    uint64_t end;
  };

  LogImage(FileSystem& files, const Path& path) {
    const std::unique_ptr<InputFile> file = files.OpenToRead(path);
    bytes_.resize(file != nullptr ? file->size() : 0);
    if (file != nullptr) file->Read(0, bytes_);
  }

  uint64_t size() const { return bytes_.size(); }

  std::optional<Record> At(uint64_t offset, std::string_view tag) const {
    RecordHeader header{};
    if (offset + sizeof(header) > size()) return std::nullopt;
    std::memcpy(&header, &bytes_[offset], sizeof(header));
    const auto after = std::span(bytes_).subspan(offset + sizeof(header));
    if (!header.Has(tag) || header.bytes > after.size() || header.bytes < sizeof(uint64_t))
      return std::nullopt;
    const auto payload = after.first(header.bytes);
    if (RecordHeader::For(tag, offset, payload).checksum != header.checksum) return std::nullopt;
    Record record{0, payload.subspan(sizeof(uint64_t)), offset + sizeof(header) + header.bytes};
    std::memcpy(&record.version, payload.data(), sizeof(uint64_t));
    return record;
  }

  // Calls visit(record) for the batches from `offset` on, and returns where the whole records end.
  uint64_t ForEach(uint64_t offset, absl::FunctionRef<void(const Record&)> visit) const {
    while (true) {
      std::optional<Record> record = At(offset, kBatchesTag);
      if (record) visit(*record);
      if (!record) record = At(offset, kMarkTag);
      if (!record) return offset;
      offset = record->end;
    }
  }

  // The latest version with a mark from `offset` on, or 0.
  uint64_t LastMarked(uint64_t offset) const {
    uint64_t version = 0;
    for (; offset < size(); ++offset) {
      if (const std::optional<Record> mark = At(offset, kMarkTag)) version = mark->version;
    }
    return version;
  }

 private:
  // Not in the budget, so that a graph which does not fit can still be unloaded.
  std::vector<std::byte> bytes_;
};

constexpr uint64_t kFirstRecord = sizeof(RecordHeader) + sizeof(uint64_t);

}  // namespace

ChangeLog::ChangeLog(FileSystem& files, Path path) : files_(files), path_(std::move(path)) {
  const RecordReader format(files, path_);
  const LogImage image(files, path_);
  bytes_ = image.ForEach(kFirstRecord, [&](const LogImage::Record& record) {
    format.Expect(record.version > last_version_ && record.version <= INT64_MAX,
                  "the versions do not rise");
    last_version_ = record.version;
  });
  if (const uint64_t marked = image.LastMarked(bytes_)) {
    throw Damage(fmt::format("the file {} is damaged at byte {}, before the batch of version {}",
                             Quote(path_.filename().string()), bytes_, marked));
  }
  torn_bytes_ = image.size() - bytes_;
  settled_ = image.size() == kFirstRecord;
}

void ChangeLog::Start(RecordWriter& file, std::span<const Change> changes) {
  if (changes.empty()) return;
  file.Write(kBatchesTag, PayloadOf(changes));
  file.WriteNumbers(kMarkTag, {changes.back().version});
}

uint64_t ChangeLog::LastVersionIn(FileSystem& files, const Path& path) {
  return LogImage(files, path).LastMarked(0);
}

std::vector<Change> ChangeLog::Read() const {
  std::vector<Change> changes;
  LogImage(files_, path_).ForEach(kFirstRecord, [&](const LogImage::Record& record) {
    RecordReader inner(std::make_unique<PayloadInput>(record.rest), path_);
    do {
      changes.push_back(Change::Read(inner));
    } while (!inner.at_end());
    inner.Expect(changes.back().version == record.version, "a batch has the wrong version");
  });
  return changes;
}

void ChangeLog::Append(std::span<const Change> changes) {
  const Array<std::byte> payload = PayloadOf(changes);
  MakeDurable();
  std::optional<RecordWriter> file(std::in_place, files_, path_, bytes_);
  try {
    file->Write(kBatchesTag, payload);
    bytes_ = file->Sync();
  } catch (const Error&) {
    Cut();
    throw;
  }
  last_version_ = changes.back().version;
  if (Attempt([&] { file->WriteNumbers(kMarkTag, {last_version_}); })) {
    bytes_ = file->bytes();
  } else {
    Cut();  // The batches are durable, and the next mark will stand for them too.
  }
}

void ChangeLog::Cut() {
  settled_ = false;
  Attempt([&] { MakeDurable(); });  // Or the next change tries again.
}

void ChangeLog::MakeDurable() {
  if (!settled_) files_.OpenToAppend(path_, bytes_)->Sync();
  settled_ = true;
}

}  // namespace hopwave
