// Tensors in .npy files. Every failure raises an Error that names the file.
#pragma once

#include <filesystem>
#include <utility>

#include "client/cpp/tensor.h"
#include "graph/readers/npy_stream.h"

namespace hopwave::cli {

// A file's array, held in memory. The file may be a pipe.
class NpyFile {
 public:
  // Refuses a dtype that the server does not compute with.
  static NpyFile ReadValues(const std::filesystem::path& path);
  // Takes any integers.
  static NpyFile ReadIndex(const std::filesystem::path& path);

  client::TensorView view() const;

 private:
  // check(type) refuses an array, or returns the dtype to hold it in.
  NpyFile(const std::filesystem::path& path, client::DType (*check)(NpyType));

  NpyHeader header_;
  client::DType dtype_;
  Array<std::byte> data_;
};

// Writes it whole or not at all, and returns the file's dtype: NumPy has no bfloat16, so that is
// written as float32, which holds it exactly.
client::DType WriteNpy(const client::Tensor& tensor, const std::filesystem::path& path);

}  // namespace hopwave::cli
