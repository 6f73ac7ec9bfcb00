// Every stored file is a run of records, each a tagged array with a checksum.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/memory.h"
#include "storage/file_system.h"
#include "storage/format.h"

namespace hopwave {

// A file that is not as any release wrote it.
class Damage : public Error {
 public:
  explicit Damage(const std::string& message) : Error(ErrorCode::kFailedPrecondition, message) {}
};

struct RecordHeader {
  // For a record that starts `offset` bytes into its file. A tag has at most 8 characters.
  static RecordHeader For(std::string_view tag, uint64_t offset,
                          std::span<const std::byte> payload);

  bool Has(std::string_view wanted) const;

  std::array<char, 8> tag;
  uint64_t bytes;
  uint64_t checksum;
};

class RecordWriter {
 public:
  // Goes on after the first `keep` bytes of the file. If that is none, it starts with the format.
  RecordWriter(FileSystem& files, const Path& path, uint64_t keep = 0);
  explicit RecordWriter(std::unique_ptr<OutputFile> file, uint64_t keep = 0);

  uint64_t bytes() const { return offset_; }

  template <typename Range>
  void Write(std::string_view tag, const Range& elements) {
    WriteBytes(tag, std::as_bytes(std::span(elements)));
  }
  void WriteNumbers(std::string_view tag, std::initializer_list<uint64_t> numbers) {
    Write(tag, numbers);
  }

  // Returns the file's length.
  uint64_t Sync();
  void Uncache() { file_->Uncache(); }

 private:
  void WriteBytes(std::string_view tag, std::span<const std::byte> payload);

  std::unique_ptr<OutputFile> file_;
  uint64_t offset_;
};

// Raises Damage unless the next record is whole and has the tag and the length that are asked for.
class RecordReader {
 public:
  static constexpr uint64_t kAny = UINT64_MAX;

  // Reads the first `length` bytes, or all. Raises kFailedPrecondition for a newer format.
  RecordReader(FileSystem& files, const Path& path, uint64_t length = kAny);
  RecordReader(std::unique_ptr<InputFile> file, const Path& path, uint64_t length = kAny);

  uint64_t format() const { return format_; }
  bool at_end() const { return offset_ == length_; }
  uint64_t bytes_left() const { return length_ - offset_; }

  template <typename T>
  void Read(std::string_view tag, Array<T>& elements, uint64_t count = kAny) {
    ResizeForOverwrite(elements, ReadHeader(tag, sizeof(T), count));
    ReadPayload(std::as_writable_bytes(std::span(elements)));
  }

  template <size_t kCount>
  std::array<uint64_t, kCount> ReadNumbers(std::string_view tag) {
    std::array<uint64_t, kCount> numbers{};
    ReadHeader(tag, sizeof(uint64_t), kCount);
    ReadPayload(std::as_writable_bytes(std::span(numbers)));
    return numbers;
  }

  std::string ReadText(std::string_view tag);

  // Raises Damage, naming the file, the last record and `fault`, unless `holds`.
  void Expect(bool holds, std::string_view fault) const {
    if (!holds) Refuse(fault);
  }
  // Returns make(), and takes its kInvalidArgument for damage too.
  auto Checked(auto make) const {
    try {
      return make();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kInvalidArgument) throw;
      Refuse(error.what());
    }
  }
  [[noreturn]] void Refuse(std::string_view fault) const;

 private:
  uint64_t ReadHeader(std::string_view tag, size_t element_bytes, uint64_t count);
  void ReadPayload(std::span<std::byte> payload);

  std::string name_;
  std::unique_ptr<InputFile> file_;
  uint64_t format_ = 0;
  uint64_t length_ = 0;
  uint64_t offset_ = 0;
  uint64_t record_ = 0;  // Where `header_` was.
  RecordHeader header_{};
};

}  // namespace hopwave
