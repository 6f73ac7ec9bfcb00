#include "graph/id_map.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>
#include <string>
#include <utility>

#include "base/fail.h"
#include "graph/id_interner.h"
#include "graph/names.h"

namespace hopwave {
namespace {

// Offsets in both directions, the numbering both ways, and one search's depths and parents.
constexpr uint64_t kBytesPerVertex = 32;

void Require(bool holds, std::string_view fault) {
  if (!holds) Fail(ErrorCode::kInvalidArgument, "the ids are damaged: {}", fault);
}

void CheckSizes(const IdArrays& ids) {
  const bool strings = !ids.text_offsets.empty();
  const bool range = !strings && ids.integers.empty();
  Require(ids.size <= kMaxVertices, "there are too many");
  Require(range ? uint64_t{ids.first} + ids.size <= uint64_t{1} << 32 : ids.first == 0,
          "the first is out of range");
  Require(ids.integers.size() == (strings || range ? 0 : ids.size) &&
              (!strings || ids.text_offsets.size() == size_t{ids.size} + 1) &&
              (ids.ascending.empty() || (!range && ids.ascending.size() == ids.size)),
          "an array has the wrong length");
  Require(strings ? ids.text_offsets.front() == 0 && ids.text_offsets.back() == ids.text.size()
                  : ids.text.empty(),
          "the offsets do not span the text");
  Require(std::ranges::is_sorted(ids.text_offsets), "the offsets fall");
  Require(std::ranges::all_of(ids.ascending, [&](uint32_t index) { return index < ids.size; }),
          "a position is out of range");
}

IdArrays EmptyArrays(bool strings) {
  IdArrays arrays;
  if (strings) arrays.text_offsets.push_back(0);
  return arrays;
}

void AppendString(IdArrays& ids, std::string_view id) {
  ids.text.insert(ids.text.end(), id.begin(), id.end());
  ids.text_offsets.push_back(ids.text.size());
  ++ids.size;
}

}  // namespace

IdMap::IdMap(IdArrays arrays) : size_(arrays.size), labels_are_ids_(arrays.text_offsets.empty()) {
  if (std::ranges::is_sorted(arrays.ascending)) arrays.ascending = Array<uint32_t>();
  if (!arrays.integers.empty()) {
    const bool in_order = arrays.ascending.empty();
    const int64_t least = arrays.integers[in_order ? 0 : arrays.ascending.front()];
    const int64_t greatest = arrays.integers[in_order ? size_ - 1 : arrays.ascending.back()];
    labels_are_ids_ = least >= 0 && greatest <= UINT32_MAX;
    if (labels_are_ids_ && in_order && greatest - least + 1 == size_) {
      arrays.first = static_cast<uint32_t>(least);
      arrays.integers = Array<int64_t>();
    }
  }
  ids_ = std::make_shared<const IdArrays>(std::move(arrays));
}

IdMap IdMap::Range(uint32_t first, uint32_t count) {
  return IdMap(IdArrays{.size = count, .first = first});
}

IdMap IdMap::Integers(Array<int64_t> ids) {
  return IdMap(IdArrays{.size = static_cast<uint32_t>(ids.size()), .integers = std::move(ids)});
}

IdMap IdMap::Strings(std::span<const std::string_view> ids) {
  IdArrays arrays = EmptyArrays(/*strings=*/true);
  arrays.text_offsets.reserve(ids.size() + 1);
  arrays.text.reserve(std::transform_reduce(ids.begin(), ids.end(), size_t{0}, std::plus(),
                                            [](std::string_view id) { return id.size(); }));
  for (const auto id : ids) AppendString(arrays, id);
  return IdMap(std::move(arrays));
}

IdMap IdMap::Declared(uint32_t first, uint64_t count) {
  const uint64_t most = std::min(kMaxVertices, (uint64_t{1} << 32) - first);
  if (count > most) {
    Fail(ErrorCode::kInvalidArgument,
         "{} vertices are declared, and a graph holds at most {}; correct the count", count, most);
  }
  InContext([&] { HostBudget().Require(count * kBytesPerVertex); }, "{} vertices are declared",
            count);
  return Range(first, static_cast<uint32_t>(count));
}

IdMap IdMap::FromArrays(IdArrays arrays, bool binary) {
  CheckSizes(arrays);
  const auto unchecked = std::make_shared<IdArrays>(std::move(arrays));
  IdMap map;
  map.ids_ = unchecked;
  map.size_ = unchecked->size;
  for (uint32_t i = 0; map.has_string_ids() && i < map.size(); ++i) {
    const std::string_view id = map.StringAt(i);
    Require(!id.empty() && id.size() <= kMaxIdBytes && (binary || IsUtf8(id)),
            "one is not a valid id");
  }
  // Strict order also shows that the ids are distinct, and that `ascending` is a permutation.
  for (uint32_t n = 1; !map.is_range() && n < map.size(); ++n) {
    Require(map.IsLess(map.NthLeast(n - 1), map.NthLeast(n)), "they are repeated or out of order");
  }
  return IdMap(std::move(*unchecked));
}

IdMap IdMap::Reordered(std::span<const uint32_t> positions) const {
  IdArrays arrays = EmptyArrays(has_string_ids());
  Reserve(arrays);
  Array<uint32_t> moved_to(size());
  for (const uint32_t position : positions) {
    moved_to[position] = arrays.size;
    CopyId(position, arrays);
  }
  arrays.ascending.resize(size());
  for (uint32_t n = 0; n < size(); ++n) arrays.ascending[n] = moved_to[NthLeast(n)];
  return IdMap(std::move(arrays));
}

std::optional<Position> IdMap::Find(const VertexId& id) const {
  const std::optional<Position> found = FindInArrays(id);
  return found && !IsRemoved(*found) ? found : FindAppended(id);
}

std::optional<Position> IdMap::FindInArrays(const VertexId& id) const {
  if (const auto* integer = std::get_if<int64_t>(&id)) {
    return has_string_ids() ? FindString(std::to_string(*integer)) : FindInteger(*integer);
  }
  const auto text = std::get<std::string_view>(id);
  if (has_string_ids()) return FindString(text);
  const auto integer = ParseIntegerId(text);
  return integer ? FindInteger(*integer) : std::nullopt;
}

void IdMap::FindEach(const IdColumn& ids, size_t first, std::span<uint32_t> found) const {
  constexpr size_t kLanes = 16;
  const auto nth = [this](uint32_t n) { return ids_->integers[NthLeast(n)]; };
  // Binary searches, in step and with no branches.
  const auto find_lanes = [&](const auto* wanted, uint32_t* out) {
    std::array<uint32_t, kLanes> low{};
    for (uint32_t left = ids_->size; left > 1; left -= left / 2) {
      for (size_t i = 0; i < kLanes; ++i)
        low[i] += left / 2 * (nth(low[i] + left / 2) <= wanted[i]);
    }
    for (size_t i = 0; i < kLanes; ++i)
      out[i] = nth(low[i]) == wanted[i] ? NthLeast(low[i]) : kAbsent;
  };
  const auto index_of = [](std::optional<Position> one) { return one ? IndexOf(*one) : kAbsent; };
  const auto find_all = [&]<typename Id>(std::span<const Id> column) {
    const Id* const wanted = column.data() + first;
    size_t done = 0;
    if constexpr (std::is_integral_v<Id>) {
      const uint64_t least = ids_->first;
      const uint64_t count = ids_->size;
      for (const bool ranges = !has_string_ids() && ids_->integers.empty();
           ranges && done < found.size(); ++done) {
        const uint64_t index = static_cast<uint64_t>(wanted[done]) - least;
        found[done] = index < count ? static_cast<uint32_t>(index) : kAbsent;
      }
      for (; !ids_->integers.empty() && done + kLanes <= found.size(); done += kLanes) {
        find_lanes(&wanted[done], &found[done]);
      }
      for (size_t i = 0; (removed_ || !runs_.empty()) && i < done; ++i) {
        if (found[i] != kAbsent && !IsRemoved(Position{found[i]})) continue;
        found[i] = index_of(FindAppended(int64_t{wanted[i]}));
      }
    }
    for (; done < found.size(); ++done) found[done] = index_of(Find(wanted[done]));
  };
  if (!found.empty()) std::visit(find_all, ids);
}

VertexId IdMap::IdAt(Position position) const {
  const auto index = static_cast<uint32_t>(position);
  return has_string_ids() ? VertexId(StringAt(index)) : VertexId(IntegerAt(index));
}

IdColumn IdMap::Resolve(std::span<const Label> labels, IdStorage& storage) const {
  if (labels_are_ids_) return labels;
  if (has_string_ids()) {
    ResizeForOverwrite(storage.strings, labels.size());
    for (size_t i = 0; i < labels.size(); ++i) storage.strings[i] = StringAt(labels[i]);
    return std::span<const std::string_view>(storage.strings);
  }
  ResizeForOverwrite(storage.integers, labels.size());
  for (size_t i = 0; i < labels.size(); ++i) storage.integers[i] = IntegerAt(labels[i]);
  return std::span<const int64_t>(storage.integers);
}

std::string_view IdMap::StringAt(uint32_t index) const {
  if (index >= ids_->size) return RunWith(index).StringAt(index);
  const uint64_t start = ids_->text_offsets[index];
  return {ids_->text.data() + start, ids_->text_offsets[index + 1] - start};
}

bool IdMap::IsLess(uint32_t a, uint32_t b) const {
  return has_string_ids() ? StringAt(a) < StringAt(b) : IntegerAt(a) < IntegerAt(b);
}

void IdMap::Reserve(IdArrays& copy) const {
  if (copy.text_offsets.empty()) return copy.integers.reserve(copy.integers.size() + size());
  copy.text_offsets.reserve(copy.text_offsets.size() + size());
  copy.text.reserve(copy.text.size() + ids_->text.size());
}

void IdMap::CopyId(uint32_t index, IdArrays& copy) const {
  if (has_string_ids()) return AppendString(copy, StringAt(index));
  if (!copy.text_offsets.empty()) return AppendString(copy, std::to_string(IntegerAt(index)));
  copy.integers.push_back(IntegerAt(index));
  ++copy.size;
}

template <typename Id, typename At>
std::optional<Position> IdMap::Search(Id id, At at) const {
  const auto ranks = std::views::iota(uint32_t{0}, ids_->size);
  const auto found =
      std::ranges::partition_point(ranks, [&](uint32_t n) { return at(NthLeast(n)) < id; });
  if (found == ranks.end() || at(NthLeast(*found)) != id) return std::nullopt;
  return Position{NthLeast(*found)};
}

std::optional<Position> IdMap::FindInteger(int64_t id) const {
  if (!ids_->integers.empty())
    return Search(id, [this](uint32_t index) { return ids_->integers[index]; });
  if (id < ids_->first || id - ids_->first >= ids_->size) return std::nullopt;
  return static_cast<Position>(id - ids_->first);
}

std::optional<Position> IdMap::FindString(std::string_view id) const {
  return Search(id, [this](uint32_t index) { return StringAt(index); });
}

}  // namespace hopwave
