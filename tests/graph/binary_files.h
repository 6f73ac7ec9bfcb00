// Writing gzip, .npy and zip files, independently of the code that reads them.
#pragma once

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hopwave::testing {

inline std::string Deflate(std::string text, int level, int window_bits) {
  z_stream stream{};
  deflateInit2(&stream, level, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()) + 16, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

inline std::string Gzip(std::string text, int level = Z_BEST_SPEED) {
  return Deflate(std::move(text), level, MAX_WBITS + 16);
}

// Pairs of a width in bytes and a value, little-endian.
inline std::string Pack(const std::vector<std::pair<size_t, uint64_t>>& fields) {
  std::string bytes;
  for (const auto& [width, value] : fields) {
    for (size_t i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
  }
  return bytes;
}

// `shape` is as "2, 3".
inline std::string NpyHead(std::string_view descr, std::string_view shape, bool fortran = false) {
  const std::string text = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n",
                                       descr, fortran ? "True" : "False", shape);
  return "\x93NUMPY" + Pack({{2, 1}, {2, text.size()}}) + text;
}

// `descr` is as "<i4". An empty `shape` stands for one axis.
template <typename T>
std::string Npy(std::string_view descr, const std::vector<T>& values, std::string shape = "",
                bool fortran = false) {
  if (shape.empty()) shape = fmt::format("{},", values.size());
  std::string file = NpyHead(descr, shape, fortran);
  for (const T value : values) {
    std::string bytes(reinterpret_cast<const char*>(&value), sizeof(value));
    if (descr.starts_with('>')) std::ranges::reverse(bytes);
    file += bytes;
  }
  return file;
}

inline std::string Ints(const std::vector<int32_t>& values, std::string shape = "") {
  return Npy("<i4", values, std::move(shape));
}

using Members = std::vector<std::pair<std::string, std::string>>;

struct ZipStyle {
  bool deflated = false;
  bool zip64 = false;
};

inline std::string Zip(const Members& members, ZipStyle style = {}) {
  const auto narrow = [&](uint64_t value) { return style.zip64 ? UINT32_MAX : value; };
  std::string file;
  std::string directory;
  for (const auto& [name, contents] : members) {
    const std::string data = style.deflated ? Deflate(contents, 6, -MAX_WBITS) : contents;
    const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(contents.data()), contents.size());
    const std::string shared =
        Pack({{2, 45}, {2, 0}, {2, style.deflated ? Z_DEFLATED : 0}, {4, 0}, {4, crc}}) +
        Pack({{4, narrow(data.size())}, {4, narrow(contents.size())}, {2, name.size()}});
    const std::string sizes = Pack({{8, contents.size()}, {8, data.size()}});
    const std::string local = style.zip64 ? Pack({{2, 1}, {2, 16}}) + sizes : "";
    const std::string central =
        style.zip64 ? Pack({{2, 1}, {2, 24}}) + sizes + Pack({{8, file.size()}}) : "";
    directory += fmt::format("PK\1\2{}{}{}{}{}", Pack({{2, 45}}), shared,
                             Pack({{2, central.size()}, {6, 0}, {4, 0}, {4, narrow(file.size())}}),
                             name, central);
    file += fmt::format("PK\3\4{}{}{}{}{}", shared, Pack({{2, local.size()}}), name, local, data);
  }
  const uint64_t start = file.size();
  const uint64_t count = members.size();
  file += directory;
  if (style.zip64) {
    file += "PK\6\6" + Pack({{8, 44}, {2, 45}, {2, 45}, {8, 0}, {8, count}, {8, count}}) +
            Pack({{8, directory.size()}, {8, start}});
    file += "PK\6\7" + Pack({{4, 0}, {8, start + directory.size()}, {4, 1}});
  }
  return file + "PK\5\6" +
         Pack({{4, 0}, {2, count}, {2, count}, {4, directory.size()}, {4, narrow(start)}, {2, 0}});
}

// The 4 x 4 matrix with 2 at (0, 1), 0 at (0, 2) and 0.5 at (2, 0), in the form "csr", "csc" or
// "coo".
inline Members SparseMatrix(const std::string& form) {
  const bool by_column = form == "csc";
  return {
      {form == "coo" ? "row.npy" : "indptr.npy", form == "coo" ? Ints({0, 0, 2})
                                                 : by_column   ? Ints({0, 1, 2, 3, 3})
                                                               : Ints({0, 2, 2, 3, 3})},
      {form == "coo" ? "col.npy" : "indices.npy", by_column ? Ints({2, 0, 0}) : Ints({1, 2, 0})},
      {"format.npy", NpyHead("|S3", "") + form},
      {"shape.npy", Npy<int64_t>("<i8", {4, 4})},
      {"data.npy", by_column ? Npy<double>("<f8", {0.5, 2, 0}) : Npy<double>("<f8", {2, 0, 0.5})}};
}

}  // namespace hopwave::testing
