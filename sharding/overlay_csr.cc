#include "sharding/overlay_csr.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "base/fail.h"
#include "base/prefetch.h"
#include "sharding/stores.h"

namespace hopwave {
namespace {

constexpr size_t kEditsAhead = 12;

// Calls visit(edits) for those of each row.
void ForEachEditedRow(std::span<const RowEdit> edits, auto visit) {
  for (size_t begin = 0, end = 0; begin < edits.size(); begin = end) {
    while (end < edits.size() && edits[end].vertex == edits[begin].vertex) ++end;
    visit(edits.subspan(begin, end - begin));
  }
}

// Writes a row's new stretches, while it passes over the old.
class StretchWriter {
 public:
  StretchWriter(std::span<const Word> old, Word* out) : old_(old), out_(out) {}

  Word* end() const { return out_; }
  uint32_t degree() const { return written_; }

  void KeepUntil(uint32_t number) {
    if (passed_ < number && passed_ > start_) Append(TakePart(number));
    const auto ends_by = [=](Word stretch) { return Stretch{stretch}.end() <= number; };
    if (const size_t whole = std::ranges::partition_point(old_, ends_by) - old_.begin()) {
      const Word shift = Word{written_} - passed_;
      const Word* const from = old_.data();
      Word* const to = out_;
      for (size_t i = 0; i < whole; ++i) to[i] = from[i] + shift;
      out_ += whole;
      written_ = Stretch{out_[-1]}.end();
      start_ = passed_ = Stretch{old_[whole - 1]}.end();
      old_ = old_.subspan(whole);
    }
    if (passed_ < number) Append(TakePart(number));
  }

  // Returns the least `first` of what goes.
  uint32_t DropUntil(uint32_t number) {
    uint32_t least = UINT32_MAX;
    while (passed_ < number) least = std::min(least, TakePart(number).first);
    return least;
  }

  struct Part {
    uint32_t first;
    uint32_t count;
  };
  void Append(Part part) { *out_++ = Stretch::Of(part.first, written_ += part.count).word; }

 private:
  Part TakePart(uint32_t number) {
    const Stretch stretch{old_.front()};
    const Part part{stretch.first() + (passed_ - start_),
                    std::min(number, stretch.end()) - passed_};
    passed_ += part.count;
    if (passed_ == stretch.end()) {
      start_ = passed_;
      old_ = old_.subspan(1);
    }
    return part;
  }

  std::span<const Word> old_;
  Word* out_;
  uint32_t start_ = 0;  // Of the first of old_.
  uint32_t passed_ = 0;
  uint32_t written_ = 0;
};

// One of four sizes in each doubling, so that an overlay often takes the pages of the last but one.
uint64_t InSteps(uint64_t size) { return RoundUp(size, std::bit_floor(size) / 4); }

std::span<const Word> StretchesOf(RowChanges changes, RowState state) {
  const Word* const record = changes.overlay->records + state.record();
  return {record + RowState::kHeaderWords, record[1]};
}

}  // namespace

template <typename T>
void OverlayCsr::Twin<T>::Allocate(Device& device, size_t size) {
  host.resize(size);
  if (!device.shares_host_memory()) copy = {device, size};
}

template <typename T>
void OverlayCsr::Twin<T>::Upload(Device& device, size_t begin, size_t end) const {
  if (copy.size() == 0 || begin == end) return;
  device.Copy(copy.data() + begin, host.data() + begin, (end - begin) * sizeof(T));
}

OverlayCsr::OverlayCsr(Device& device, const Shape& shape, const OverlayCsr* from, Extent extent,
                       const SideEdits& edits)
    : device_(device), shape_(shape) {
  const OwnEdits own = Own(edits);
  const uint64_t words =
      WordsFor(own.edits, from != nullptr ? from->OnHost(extent) : RowChanges{}, shape.base);
  // A move costs the rows and what is live, so that much is written before the next.
  Allocate(InSteps(2 * extent.live_words + words + shape.rows / 2),
           2 * extent.arcs + own.arcs + shape.rows / kWordBits);
  if (from != nullptr) {
    CopyRows(*from, extent);
    AppendArcs(from->host_view_.added, 0, extent.arcs);
  }
  by_row_.Upload(device, 0, by_row_.host.size());
  Upload({});
}

void OverlayCsr::Allocate(uint64_t words, uint64_t arcs) {
  if (words > UINT32_MAX || arcs > Stretch::kAdded) {
    Fail(ErrorCode::kResourceExhausted,
         "the batch changes too many edges at once; split it, or load the graph again");
  }
  by_row_.Allocate(device_, latest_at() + shape_.rows);
  std::ranges::fill(by_row_.host, 0);
  records_.Allocate(device_, words);
  neighbors_.Allocate(device_, arcs + kNeighborPadding);
  std::ranges::fill(neighbors_.host, 0);
  types_.Allocate(device_, shape_.typed ? arcs : 0);
  weights_.Allocate(device_, shape_.weighted ? arcs : 0);
  columns_.resize(shape_.columns);
  for (Twin<Cell>& column : columns_) {
    column.Allocate(device_, arcs);
    table_.host.push_back(column.on_host());
  }
  const auto view = [&](const Word* by_row, const Word* records, ArcArrays added) {
    return Overlay{by_row, by_row + cut_at(), by_row + latest_at(), records, added};
  };
  host_view_ = view(by_row_.on_host(), records_.on_host(),
                    {neighbors_.on_host(), types_.on_host(), table_.on_host(), weights_.on_host()});
  if (device_.shares_host_memory()) return;
  Array<const Cell*> table;
  for (const Twin<Cell>& column : columns_) table.push_back(column.copy.data());
  table_.copy = {device_, std::move(table)};
  device_view_ = {device_, Array<Overlay>{view(by_row_.copy.data(), records_.copy.data(),
                                               {neighbors_.copy.data(), types_.copy.data(),
                                                table_.copy.data(), weights_.copy.data()})}};
}

uint64_t OverlayCsr::bytes() const {
  const auto total = [](const auto&... twins) {
    return (std::span(twins.host).size_bytes() + ...);
  };
  return total(by_row_, records_, neighbors_, types_, weights_) +
         (columns_.empty() ? 0 : columns_.size() * total(columns_.front()));
}

RowChanges OverlayCsr::OnDevice(Extent extent) const {
  RowChanges changes = OnHost(extent);
  if (device_view_.size() > 0) changes.overlay = device_view_.data();
  return changes;
}

OverlayCsr::OwnEdits OverlayCsr::Own(const SideEdits& edits) const {
  const auto at = [&](Vertex first) {
    return std::ranges::lower_bound(edits.edits, first, {}, &RowEdit::vertex);
  };
  OwnEdits own{.edits = {at(shape_.base), at(shape_.base + shape_.rows)}};
  for (const RowEdit& edit : std::span(edits.edits.begin(), own.edits.begin())) {
    own.first_arc += edit.inserts;
  }
  for (const RowEdit& edit : own.edits) own.arcs += edit.inserts;
  return own;
}

// At most. It also brings the rows' records into the cache.
uint64_t OverlayCsr::WordsFor(std::span<const RowEdit> edits, RowChanges before, Vertex base) {
  for (size_t i = 0; before && i < edits.size(); ++i) {
    Prefetch(before.overlay->latest + (edits[i].vertex - base));
    if (i < kEditsAhead) continue;
    const RowState state{before.overlay->latest[edits[i - kEditsAhead].vertex - base]};
    Prefetch(before.overlay->records + state.record());
  }
  uint64_t words = 0;
  ForEachEditedRow(edits, [&](std::span<const RowEdit> of_row) {
    const RowState state = before.StateOf(of_row.front().vertex - base);
    words += RowState::kHeaderWords + (state ? StretchesOf(before, state).size() : 1) +
             2 * of_row.size();
  });
  return words;
}

bool OverlayCsr::HasRoomFor(const SideEdits& edits) const {
  const OwnEdits own = Own(edits);
  return extent_.arcs + own.arcs + kNeighborPadding <= neighbors_.host.size() &&
         extent_.words + WordsFor(own.edits, OnHost(extent_), shape_.base) <= records_.host.size();
}

void OverlayCsr::CopyRows(const OverlayCsr& from, Extent extent) {
  const RowChanges before = from.OnHost(extent);
  std::copy_n(from.by_row_.host.begin(), latest_at(), by_row_.host.begin());
  for (uint32_t first = 0; first < shape_.rows; first += kWordBits) {
    const uint32_t ahead = std::min(first + 2 * kWordBits, shape_.rows - kWordBits);
    ForEachBit(before.Among(ahead), [&](uint32_t i) {
      Prefetch(before.overlay->records + RowState{before.overlay->latest[ahead + i]}.record());
    });
    ForEachBit(before.Among(first), [&](uint32_t i) {
      const RowState state = before.StateOf(first + i);
      if (!state) return;
      const std::span<const Word> stretches = StretchesOf(before, state);
      Word* const record = &records_.host[extent_.words];
      record[0] = 0;
      record[1] = stretches.size();
      std::ranges::copy(stretches, record + RowState::kHeaderWords);
      by_row_.host[latest_at() + first + i] = RowState::Of(extent_.words, state.degree()).word;
      extent_.words += RowState::kHeaderWords + stretches.size();
    });
  }
  extent_.live_words = extent.live_words;
}

void OverlayCsr::AppendArcs(const ArcArrays& from, uint64_t first, uint64_t count) {
  if (count == 0) return;
  const auto append = [&](const auto* array, auto& to) {
    if (!to.host.empty()) std::copy_n(array + first, count, &to.host[extent_.arcs]);
  };
  append(from.neighbors, neighbors_);
  append(from.types, types_);
  append(from.weights, weights_);
  for (size_t i = 0; i < columns_.size(); ++i) append(from.columns[i], columns_[i]);
  extent_.arcs += count;
}

void OverlayCsr::Publish(size_t word, Word value) {
  std::atomic_ref(by_row_.host[word]).store(value, std::memory_order_release);
  if (device_view_.size() > 0) unsent_.push_back(word);
}

void OverlayCsr::EditRow(std::span<const RowEdit> edits, RowChanges before, uint64_t& next_arc) {
  const uint32_t row = edits.front().vertex - shape_.base;
  const RowState state = before.StateOf(row);
  const Word as_built = Stretch::Of(0, edits.front().degree).word;
  const std::span<const Word> old =
      state ? StretchesOf(before, state) : std::span(&as_built, as_built != 0 ? 1 : 0);

  Word* const record = &records_.host[extent_.words];
  StretchWriter writer(old, record + RowState::kHeaderWords);
  bool cut = false;
  for (const RowEdit& edit : edits) {
    writer.KeepUntil(edit.at);
    cut |= writer.DropUntil(edit.at + edit.drops) < shape_.head_columns;
    if (edit.inserts == 0) continue;
    writer.Append({Stretch::kAdded | static_cast<uint32_t>(next_arc), edit.inserts});
    next_arc += edit.inserts;
  }
  writer.KeepUntil(edits.front().degree);
  const auto words = static_cast<uint64_t>(writer.end() - record);
  record[0] = state.word;
  record[1] = words - RowState::kHeaderWords;

  Publish(latest_at() + row, RowState::Of(extent_.words, writer.degree()).word);
  const auto set = [&](size_t word) {
    if ((by_row_.host[word] & BitOf(row)) == 0) Publish(word, by_row_.host[word] | BitOf(row));
  };
  set(row / kWordBits);
  if (cut) set(cut_at() + row / kWordBits);
  extent_.words += words;
  extent_.live_words += words - (state ? RowState::kHeaderWords + old.size() : 0);
}

void OverlayCsr::Apply(const SideEdits& edits) {
  const OwnEdits own = Own(edits);
  const Extent before = extent_;
  std::vector<const Cell*> columns(columns_.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i] = edits.cells.data() + i * edits.neighbors.size();
  }
  AppendArcs({edits.neighbors.data(), edits.types.data(), columns.data(), edits.weights.data()},
             own.first_arc, own.arcs);
  uint64_t next_arc = before.arcs;
  ForEachEditedRow(own.edits, [&](std::span<const RowEdit> of_row) {
    EditRow(of_row, OnHost(before), next_arc);
  });
  Upload(before);
}

// Records go before the words that point to them, so that older versions stay whole if it fails.
void OverlayCsr::Upload(Extent since) {
  if (device_.shares_host_memory()) return;
  records_.Upload(device_, since.words, extent_.words);
  const auto upload = [&](const auto& twin) { twin.Upload(device_, since.arcs, extent_.arcs); };
  upload(neighbors_);
  upload(types_);
  upload(weights_);
  std::ranges::for_each(columns_, upload);
  device_.Wait();
  if (unsent_.empty()) return;

  Array<uint64_t> indexes = std::exchange(unsent_, {});
  std::ranges::sort(indexes);
  indexes.erase(std::ranges::unique(indexes).begin(), indexes.end());
  Array<Word> values(indexes.size());
  std::ranges::transform(indexes, values.begin(), [&](uint64_t i) { return by_row_.host[i]; });
  StoreEach<Word>(device_, by_row_.copy.data(), indexes, values);
}

}  // namespace hopwave
