// Tensors in .npy files. Every failure raises an Error that names the file.
#pragma once

#include <filesystem>
#include <utility>

#include "client/cpp/tensor.h"
#include "graph/readers/npy_reader.h"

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
  explicit NpyFile(NpyArray array) : array_(std::move(array)) {}

  NpyArray array_;
};

// Writes it whole or not at all, and returns the file's dtype: NumPy has no bfloat16, so that is
// written as float32, which holds it exactly.
client::DType WriteNpy(const client::Tensor& tensor, const std::filesystem::path& path);

}  // namespace hopwave::cli
