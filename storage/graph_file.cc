#include "storage/graph_file.h"

#include <numeric>
#include <random>
#include <set>

#include "base/bits.h"
#include "base/random.h"
#include "graph/names.h"
#include "storage/column_file.h"
#include "storage/id_records.h"

namespace hopwave {
namespace {

// An edge's hash is the product of those of its source, target and type.
uint64_t HashOf(uint64_t number, uint64_t key) {
  const uint64_t product = (number + 1) * key;
  return product ^ product >> 29;
}

bool IsPermutation(std::span<const Place> places) {
  Array<Word> seen(CeilDiv(places.size(), kWordBits), 0);
  for (const Place place : places) {
    if (IndexOf(place) >= places.size() || TestBit(seen.data(), IndexOf(place))) return false;
    SetBit(seen.data(), IndexOf(place));
  }
  return true;
}

}  // namespace

void WriteGraph(RecordWriter& file, const EdgeTraits& traits, const IdMap& ids,
                std::span<const Place> place_of, RowSource& rows, Checkpoint checkpoint) {
  file.WriteNumbers("graph", {traits.undirected, traits.deduplicated, traits.weighted, traits.skew,
                              traits.type_names.size()});
  for (const std::string& name : traits.type_names) file.Write("type", name);
  for (const std::string* name : FieldsOf(traits.columns)) file.Write("column", *name);
  file.WriteNumbers("layout", {traits.columns.end_positions[0], traits.columns.end_positions[1]});

  file.WriteNumbers("columns", {traits.edge_columns.size()});
  for (const ColumnType& type : traits.edge_columns) WriteColumnType(file, type);
  WriteIds(file, ids);
  file.Write("places", place_of);

  RowBlock block;
  for (const Side side : traits.sides()) {
    file.Write("degrees", rows.Open(side));
    for (; rows.Next(block); checkpoint()) {
      file.WriteNumbers("block", {block.rows()});
      file.Write("ends", block.neighbors);
      if (traits.typed()) file.Write("types", block.types);
      if (traits.HasWeights(side)) file.Write("weights", block.weights);
      if (!traits.edge_columns.empty()) file.Write("cells", block.cells);
    }
  }
}

GraphReader::GraphReader(RecordReader& file) : file_(file) {
  std::random_device entropy;
  for (uint64_t& key : keys_) key = std::uniform_int_distribution<uint64_t>()(entropy) | 1;
}

Layout GraphReader::ReadLayout() {
  ReadTraits();
  Layout layout{.traits = traits_, .ids = ReadIds(file_)};
  vertices_ = layout.ids.size();
  file_.Read("places", layout.place_of, vertices_);
  file_.Expect(IsPermutation(layout.place_of), "the vertices do not have a place each");
  return layout;
}

void GraphReader::ReadTraits() {
  const auto [undirected, deduplicated, weighted, skew, types] = file_.ReadNumbers<5>("graph");
  file_.Expect((undirected | deduplicated | weighted | skew) <= 1 && types <= kMaxEdgeTypes,
               "no graph has these traits");
  traits_ = {undirected == 1, deduplicated == 1, weighted == 1, skew == 1};
  for (std::set<std::string> seen; seen.size() < types;) {
    const std::string& name = traits_.type_names.emplace_back(file_.ReadText("type"));
    file_.Expect(name.size() <= kMaxTypeNameBytes && IsUtf8(name) && seen.insert(name).second,
                 "a type's name is repeated or not valid");
  }
  if (file_.format() == 1) return;
  for (std::string* name : FieldsOf(traits_.columns)) *name = file_.ReadText("column");
  std::ranges::copy(file_.ReadNumbers<2>("layout"), traits_.columns.end_positions.begin());
  if (file_.format() == 2) return;
  const auto [columns] = file_.ReadNumbers<1>("columns");
  file_.Expect(columns <= kMaxColumns, "there are too many columns");
  for (std::set<std::string> seen; seen.size() < columns;) {
    const ColumnType& type = traits_.edge_columns.emplace_back(ReadColumnType(file_));
    file_.Expect(seen.insert(type.name).second, "a column's name is repeated");
  }
}

std::span<const uint64_t> GraphReader::Open(Side side) {
  side_ = side;
  next_place_ = 0;
  file_.Read("degrees", degrees_, vertices_);
  uint64_t room = file_.bytes_left() / sizeof(uint32_t);
  for (const uint64_t degree : degrees_) {
    file_.Expect(degree <= room, "the degrees add up to more than the file holds");
    room -= degree;
  }
  return degrees_;
}

bool GraphReader::Next(RowBlock& block) {
  if (next_place_ == vertices_) {
    if (side_ == traits_.sides().back()) {
      file_.Expect(file_.at_end(), "something follows the last row");
      file_.Expect(balance_ == 0, "the in-edges are not the reverse of the out-edges");
    }
    return false;
  }

  const auto [rows] = file_.ReadNumbers<1>("block");
  file_.Expect(rows > 0 && rows <= vertices_ - next_place_, "the block's rows are out of range");
  block.first_place = next_place_;
  ResizeForOverwrite(block.offsets, rows + 1);
  block.offsets.front() = 0;
  const auto degrees = std::span(degrees_).subspan(next_place_, rows);
  std::inclusive_scan(degrees.begin(), degrees.end(), block.offsets.begin() + 1);
  next_place_ = block.end_place();

  const uint64_t entries = block.offsets.back();
  block.types.clear();
  block.weights.clear();
  block.cells.clear();
  file_.Read("ends", block.neighbors, entries);
  if (traits_.typed()) file_.Read("types", block.types, entries);
  if (traits_.HasWeights(side_)) file_.Read("weights", block.weights, entries);
  if (const size_t width = traits_.edge_columns.size(); width > 0) {
    file_.Read("cells", block.cells, entries * width);
    CheckCells(block);
  }

  const auto check = [&]<bool kTyped>(std::bool_constant<kTyped> /*typed*/) {
    if (traits_.undirected) return Check<true, true, kTyped>(block);
    side_ == Side::kOut ? Check<true, false, kTyped>(block) : Check<false, true, kTyped>(block);
  };
  traits_.typed() ? check(std::true_type()) : check(std::false_type());
  return true;
}

// A search takes it for granted that a vertex which a push reached has an in-edge from its parent.
template <bool kForward, bool kBackward, bool kTyped>
void GraphReader::Check(const RowBlock& block) {
  const auto [from_key, to_key, type_key] = keys_;
  const uint64_t least_step = traits_.deduplicated && traits_.edge_columns.empty() ? 1 : 0;
  const uint32_t* const neighbors = block.neighbors.data();
  const EdgeType* const types = block.types.data();
  uint64_t balance = 0;
  uint64_t signs = 0;  // Of differences that must not be negative.
  for (uint32_t row = 0; row < block.rows(); ++row) {
    const uint64_t place = block.first_place + row;
    uint64_t least = 0;
    uint64_t as_targets = 0;
    uint64_t as_sources = 0;
    for (uint64_t i = block.offsets[row]; i < block.offsets[row + 1]; ++i) {
      const uint64_t neighbor = neighbors[i];
      const uint64_t type = kTyped ? types[i] : 0;
      const uint64_t key = kTyped ? RowBlock::KeyOf(neighbor, type) : neighbor;
      signs |= key - least;
      if constexpr (kTyped) signs |= traits_.type_names.size() - 1 - type;
      least = key + least_step;
      const uint64_t factor = kTyped ? HashOf(type, type_key) : 1;
      if constexpr (kForward) as_targets += factor * HashOf(neighbor, to_key);
      if constexpr (kBackward) as_sources += factor * HashOf(neighbor, from_key);
    }
    balance += HashOf(place, from_key) * as_targets - HashOf(place, to_key) * as_sources;
    if (block.offsets[row] < block.offsets[row + 1]) {
      signs |= uint64_t{vertices_} - 1 - neighbors[block.offsets[row + 1] - 1];
    }
  }
  file_.Expect(signs >> 63 == 0, "a row is out of order, or names no vertex or type");
  balance_ += balance;
}

// A filter must pass an edge on both of its sides, or on neither.
void GraphReader::CheckCells(const RowBlock& block) {
  const auto [from_key, to_key, cell_key] = keys_;
  const Cell* cell = block.cells.data();
  for (uint32_t row = 0; row < block.rows(); ++row) {
    const uint64_t place = block.first_place + row;
    for (uint64_t i = block.offsets[row]; i < block.offsets[row + 1]; ++i) {
      uint64_t hash = cell_key + (block.types.empty() ? 0 : block.types[i]);
      for (const ColumnType& type : traits_.edge_columns) {
        file_.Expect(type.IsValid(*cell), "a cell stands for no value");
        hash = Mix(hash) + static_cast<uint64_t>(*cell++);
      }
      const uint64_t other = block.neighbors[i];
      const uint64_t forward = HashOf(place, from_key) * HashOf(other, to_key);
      const uint64_t backward = HashOf(other, from_key) * HashOf(place, to_key);
      if (side_ == Side::kOut) balance_ += Mix(hash) * forward;
      if (side_ == traits_.sides().back()) balance_ -= Mix(hash) * backward;
    }
  }
}

}  // namespace hopwave
