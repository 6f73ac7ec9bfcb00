#include "client/cli/npy_file.h"

#include <fcntl.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <optional>

#include "base/fail.h"
#include "base/text.h"
#include "client/cli/output_file.h"
#include "client/cli/system.h"

namespace hopwave::cli {
namespace {

using client::DType;
using Spelling = std::pair<DType, NpyType>;

constexpr Spelling kSpellings[] = {{DType::kFloat16, {'f', 2}},
                                   {DType::kFloat32, {'f', 4}},
                                   {DType::kFloat64, {'f', 8}},
                                   {DType::kInt32, {'i', 4}},
                                   {DType::kInt64, {'i', 8}}};

std::optional<DType> ToDType(NpyType type) {
  const auto* found = std::ranges::find(kSpellings, type, &Spelling::second);
  return found == std::end(kSpellings) ? std::nullopt : std::optional(found->first);
}

size_t Fill(const Descriptor& file, std::span<char> out) {
  size_t filled = 0;
  while (filled < out.size()) {
    const ssize_t count = Checked(read(file.get(), &out[filled], out.size() - filled), "read it");
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

DType OfValues(NpyType type) {
  if (const std::optional dtype = ToDType(type)) return *dtype;
  Fail(ErrorCode::kInvalidArgument,
       "the array holds {}, and values must be float16, float32, float64, int32 or int64; convert "
       "it, as array.astype('float32')",
       type.Name());
}

DType OfIndex(NpyType type) {
  if (type.kind == 'i' || type.kind == 'u') return ToDType(type).value_or(DType::kInt64);
  Fail(ErrorCode::kInvalidArgument,
       "the array holds {}, and an index must be integers; give the values first and the index "
       "second, or convert it, as array.astype('int64')",
       type.Name());
}

void Write(const client::TensorView& tensor, const std::filesystem::path& path) {
  const NpyType type = std::ranges::find(kSpellings, tensor.dtype, &Spelling::first)->second;
  OutputFile file(path);
  file.Write(FormatNpyHeader(fmt::format("'<{}{}'", type.kind, type.bytes), tensor.shape));
  file.Write({reinterpret_cast<const char*>(tensor.bytes.data()), tensor.bytes.size()});
  file.Commit();
}

}  // namespace

NpyFile NpyFile::ReadValues(const std::filesystem::path& path) { return {path, OfValues}; }
NpyFile NpyFile::ReadIndex(const std::filesystem::path& path) { return {path, OfIndex}; }

NpyFile::NpyFile(const std::filesystem::path& path, DType (*check)(NpyType)) try {
  const Descriptor file(Checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), "read it"));
  NpyStream array([&](std::span<char> out) { return Fill(file, out); });
  header_ = array.header();
  dtype_ = check(header_.type);
  uint64_t bytes = header_.DataBytes();  // A damaged header may claim any size.
  if (is_regular_file(path)) bytes = std::min<uint64_t>(bytes, file_size(path));
  if (bytes > HostBudget().limit()) {
    Fail(ErrorCode::kResourceExhausted,
         "the array takes {}, and there is {} of memory; save it in parts", FormatBytes(bytes),
         FormatBytes(HostBudget().limit()));
  }
  data_.reserve(bytes);
  while (array.left() > 0) {
    const auto piece = ToDType(header_.type) ? std::as_bytes(array.NextBytes())
                                             : std::as_bytes(array.NextIntegers());
    data_.insert(data_.end(), piece.begin(), piece.end());
  }
} catch (const Error& error) {
  Fail(error.code(), "{}: {}", Quote(path.string()), error.what());
}

client::TensorView NpyFile::view() const {
  const client::Shape& shape = header_.shape;
  client::TensorView view = {.dtype = dtype_, .shape = shape, .bytes = data_};
  if (header_.fortran_order) {
    view.strides.resize(shape.size());
    std::exclusive_scan(shape.begin(), shape.end(), view.strides.begin(), int64_t{1},
                        std::multiplies());
  }
  return view;
}

DType WriteNpy(const client::Tensor& tensor, const std::filesystem::path& path) {
  if (tensor.dtype != DType::kBFloat16) {
    Write(tensor, path);
    return tensor.dtype;
  }
  const auto halves = tensor.values<client::BFloat16>();
  Array<float> floats(halves.size());
  std::ranges::transform(halves, floats.begin(), [](client::BFloat16 half) {
    return std::bit_cast<float>(static_cast<uint32_t>(half) << 16);
  });
  Write(client::View(floats, tensor.shape), path);
  return DType::kFloat32;
}

}  // namespace hopwave::cli
