#include "storage/records.h"

#include <xxhash.h>

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {
namespace {

constexpr std::string_view kFormatTag = "hopwave";

std::array<char, 8> Padded(std::string_view tag) {
  std::array<char, 8> padded{};
  tag.copy(padded.data(), padded.size());
  return padded;
}

// The seed catches a record that is whole but in the wrong place.
uint64_t ChecksumOf(std::span<const std::byte> payload, uint64_t offset) {
  return XXH3_64bits_withSeed(payload.data(), payload.size(), offset);
}

}  // namespace

RecordHeader RecordHeader::For(std::string_view tag, uint64_t offset,
                               std::span<const std::byte> payload) {
  return {Padded(tag), payload.size(), ChecksumOf(payload, offset)};
}

bool RecordHeader::Has(std::string_view wanted) const { return tag == Padded(wanted); }

RecordWriter::RecordWriter(FileSystem& files, const Path& path, uint64_t keep)
    : RecordWriter(files.OpenToAppend(path, keep), keep) {}

RecordWriter::RecordWriter(std::unique_ptr<OutputFile> file, uint64_t keep)
    : file_(std::move(file)), offset_(keep) {
  if (keep == 0) WriteNumbers(kFormatTag, {kStorageFormat});
}

void RecordWriter::WriteBytes(std::string_view tag, std::span<const std::byte> payload) {
  const RecordHeader header = RecordHeader::For(tag, offset_, payload);
  file_->Append(std::as_bytes(std::span(&header, 1)));
  file_->Append(payload);
  offset_ += sizeof(header) + payload.size();
}

uint64_t RecordWriter::Sync() {
  file_->Sync();
  return offset_;
}

RecordReader::RecordReader(FileSystem& files, const Path& path, uint64_t length)
    : RecordReader(files.OpenToRead(path), path, length) {}

RecordReader::RecordReader(std::unique_ptr<InputFile> file, const Path& path, uint64_t length)
    : name_(Quote(path.filename().string())), file_(std::move(file)) {
  if (file_ == nullptr) throw Damage(fmt::format("the file {} is missing", name_));
  const uint64_t size = file_->size();
  length_ = length == kAny ? size : length;
  if (size < length_) {
    throw Damage(fmt::format("the file {} has only {} of its {} bytes", name_, size, length_));
  }
  format_ = ReadNumbers<1>(kFormatTag).front();
  Expect(format_ > 0, "there is no format 0");
  if (format_ > kStorageFormat) {
    Fail(ErrorCode::kFailedPrecondition,
         "the file {} has format {}, and this release reads formats up to {}; run a newer release",
         name_, format_, kStorageFormat);
  }
}

std::string RecordReader::ReadText(std::string_view tag) {
  Array<char> text;
  Read(tag, text);
  return {text.begin(), text.end()};
}

void RecordReader::Refuse(std::string_view fault) const {
  throw Damage(fmt::format("the file {} is damaged at byte {}: {}", name_, record_, fault));
}

// Returns the number of elements.
uint64_t RecordReader::ReadHeader(std::string_view tag, size_t element_bytes, uint64_t count) {
  record_ = offset_;
  Expect(bytes_left() >= sizeof(header_), "it ends early");
  file_->Read(offset_, std::as_writable_bytes(std::span(&header_, 1)));
  offset_ += sizeof(header_);
  if (!header_.Has(tag)) Refuse(fmt::format("a \"{}\" record should be here", tag));
  const uint64_t elements = header_.bytes / element_bytes;
  Expect(header_.bytes <= bytes_left() && header_.bytes % element_bytes == 0 &&
             (count == kAny || elements == count),
         "the record has the wrong length");
  return elements;
}

void RecordReader::ReadPayload(std::span<std::byte> payload) {
  file_->Read(offset_, payload);
  offset_ += payload.size();
  Expect(ChecksumOf(payload, record_) == header_.checksum, "the checksum does not match");
}

}  // namespace hopwave
