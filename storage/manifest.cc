#include "storage/manifest.h"

#include <algorithm>

namespace hopwave {
namespace {

void AddItem(RecordReader& file, const std::pair<ItemKey, StoredItem>& item, Listing& listing) {
  file.Expect(listing.latest.insert(item).second, "a matrix or a set is listed twice");
}

// Format 1 lists every item here, and may leave out a count of no sets.
StoredVersion ReadVersionOfFormat1(RecordReader& file) {
  Array<uint64_t> numbers;
  file.Read("version", numbers);
  file.Expect(numbers.size() == 4 || numbers.size() == 5, "the record has the wrong length");
  numbers.resize(5, 0);
  StoredVersion stored{.version = numbers[0], .graph = {numbers[1], numbers[2]}};
  for (uint64_t matrices = numbers[3]; matrices > 0; --matrices) {
    const ItemKey key(FileKind::kMatrix, file.ReadText("features"));
    const auto [number, bytes, log_begin, updates] = file.ReadNumbers<4>("matrix");
    AddItem(file, {key, {{number, bytes}, /*serial=*/1, log_begin, updates}}, stored.listing);
  }
  for (uint64_t sets = numbers[4]; sets > 0; --sets) {
    const ItemKey key(FileKind::kSet, file.ReadText("set"));
    const auto [number, bytes] = file.ReadNumbers<2>("file");
    AddItem(file, {key, {{number, bytes}, /*serial=*/1}}, stored.listing);
  }
  return stored;
}

StoredVersion ReadVersion(RecordReader& file) {
  const auto [version, graph, graph_bytes, keeps_after, overtaken] = file.ReadNumbers<5>("version");
  const auto [index, index_bytes, indexed, latest] = file.ReadNumbers<4>("items");
  StoredVersion stored{
      version, {graph, graph_bytes}, {{index, index_bytes}, indexed}, keeps_after, overtaken != 0};
  while (stored.listing.latest.size() < latest) AddItem(file, ReadItem(file), stored.listing);
  if (file.format() >= 4 && version > 0) stored.log = file.ReadNumbers<1>("log").front();
  return stored;
}

}  // namespace

void WriteItems(RecordWriter& file, const StoredItems& items) {
  for (const auto& [key, item] : items) {
    file.Write("name", key.second);
    file.WriteNumbers("item", {static_cast<uint64_t>(key.first), item.file.number, item.file.bytes,
                               item.serial, item.log_begin, item.updates});
  }
}

std::pair<ItemKey, StoredItem> ReadItem(RecordReader& file) {
  std::string name = file.ReadText("name");
  const auto [kind, number, bytes, serial, log_begin, updates] = file.ReadNumbers<6>("item");
  file.Expect((kind == 1 || kind == 2 || kind == 4) && log_begin <= bytes && serial <= INT64_MAX,
              "a matrix or a set is out of range");
  return {{static_cast<FileKind>(kind), std::move(name)},
          {{number, bytes}, serial, log_begin, updates}};
}

Manifest Manifest::Read(RecordReader& file) {
  Manifest manifest{.last_version = file.ReadNumbers<1>("manifest").front()};
  for (std::optional<StoredVersion>& stage : manifest.stages) {
    StoredVersion stored = file.format() == 1 ? ReadVersionOfFormat1(file) : ReadVersion(file);
    file.Expect(stored.version <= manifest.last_version &&
                    std::max(manifest.last_version, stored.keeps_after) <= INT64_MAX,
                "the version is out of range");
    if (stored.version > 0) stage = std::move(stored);
  }
  file.Expect(file.at_end(), "something follows the last version");

  // Format 1 does not say whether a later active version came of a batch.
  auto& [active, staged] = manifest.stages;
  if (file.format() == 1 && active && staged) staged->overtaken = active->version > staged->version;
  return manifest;
}

void Manifest::Write(RecordWriter& file) const {
  file.WriteNumbers("manifest", {last_version});
  for (const std::optional<StoredVersion>& stage : stages) {
    const auto [version, graph, listing, keeps_after, overtaken, log] =
        stage.value_or(StoredVersion());
    file.WriteNumbers("version", {version, graph.number, graph.bytes, keeps_after, overtaken});
    file.WriteNumbers("items", {listing.index.number, listing.index.bytes, listing.indexed,
                                listing.latest.size()});
    WriteItems(file, listing.latest);
    if (stage) file.WriteNumbers("log", {log});
  }
}

}  // namespace hopwave
