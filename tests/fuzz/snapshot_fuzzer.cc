// Opens a state directory that the input has altered, and uses whatever it serves.
//
// The input is a list of edits to the records of the stored fixture. Checksums and the manifest's
// lengths are then put right, so that the checks behind them are reached.

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>

#include "engine/aggregate/aggregate.h"
#include "engine/bfs/bfs.h"
#include "engine/engine.h"
#include "engine/reach/reach.h"
#include "graph/edge_collector.h"
#include "storage/manifest.h"
#include "tests/storage/forgery.h"
#include "tests/storage/memory_file_system.h"

namespace hopwave::testing {
namespace {

using Files = std::map<std::string, std::vector<Record>>;

// The fuzzer's bytes, and after them zeros.
class Input {
 public:
  explicit Input(std::string_view bytes) : rest_(bytes) {}

  bool empty() const { return rest_.empty(); }

  std::string Take(size_t count) {
    std::string bytes(rest_.substr(0, count));
    rest_.remove_prefix(bytes.size());
    bytes.resize(count);
    return bytes;
  }

  int Below(size_t bound) { return static_cast<int>(static_cast<uint8_t>(Take(1)[0]) % bound); }

 private:
  std::string_view rest_;
};

const Files& Fixture() {
  static const Files files = [] {
    Files read;
    for (const Path& path :
         std::filesystem::directory_iterator(HOPWAVE_FIXTURES "/format-1-sets/graphs/people")) {
      std::ifstream file(path, std::ios::binary);
      read[path.filename()] = RecordsOf(std::string(std::istreambuf_iterator<char>(file), {}));
    }
    read.erase("manifest.spare");
    return read;
  }();
  return files;
}

void Edit(std::vector<Record>& records, Input& input) {
  if (records.empty()) return;
  const auto record = records.begin() + input.Below(records.size());
  std::string& payload = record->payload;
  const size_t offset = input.Below(payload.size() + 1);
  const size_t count = 1 + input.Below(16);
  switch (input.Below(8)) {
    case 0:
      records.erase(record);
      break;
    case 1:
      records.insert(record, Record(*record));
      break;
    case 2:
      payload.erase(offset, count);
      break;
    case 3:
      payload.insert(offset, input.Take(count));
      break;
    default:
      input.Take(count).copy(payload.data() + offset, payload.size() - offset);
  }
}

// Has the manifest list the length that each file now has.
void PutLengthsRight(Files& files) {
  const std::map<std::string, const char*> extensions = {
      {"version", ".graph"}, {"matrix", ".matrix"}, {"file", ".set"}};
  for (auto& [tag, payload] : files.at("manifest")) {
    StoredFile stored;
    const size_t at = tag == "version" ? sizeof(uint64_t) : 0;
    if (!extensions.contains(tag) || payload.size() < at + sizeof(stored)) continue;
    std::memcpy(&stored, &payload[at], sizeof(stored));
    const auto file = files.find(std::to_string(stored.number) + extensions.at(tag));
    if (file != files.end()) stored.bytes = FileOf(file->second).size();
    std::memcpy(&payload[at], &stored, sizeof(stored));
  }
}

MemoryFileSystem DiskFor(Input& input) {
  Files files = Fixture();
  const bool keep_lengths = input.Below(2) == 1;
  size_t stray_byte = input.Below(256);  // Changed after the checksums are made, unless it is 0.
  stray_byte = 256 * stray_byte + input.Below(256);
  for (int edits = 0; edits < 32 && !input.empty(); ++edits) {
    Edit(std::next(files.begin(), input.Below(files.size()))->second, input);
  }
  if (!keep_lengths) PutLengthsRight(files);

  MemoryFileSystem::Contents contents;
  size_t before = 1;
  for (const auto& [name, records] : files) {
    std::string& bytes = contents["/state/graphs/people/" + name] = FileOf(records);
    if (stray_byte - before < bytes.size()) ++bytes[stray_byte - before];
    before += bytes.size();
  }
  return MemoryFileSystem(contents);
}

// Every vertex must find itself by its id, every search must stay within the graph, and a set must
// hold distinct vertices of it.
void Search(const Graph& graph) {
  for (uint32_t position = 0; position < graph.ids().size(); ++position) {
    const Label label = graph.ids().LabelAt(Position{position});
    IdStorage storage;
    const IdColumn source = graph.ids().Resolve({&label, 1}, storage);
    if (graph.Find(graph.ids().IdAt(Position{position})) != graph.topology().vertices()[position])
      std::abort();
    BfsResult result;
    hopwave::Bfs(graph, {source, {}, static_cast<Direction>(position % 3), BfsOutput::kParents},
                 result);
    if (SizeOf(result.vertices) > graph.ids().size()) std::abort();
  }
  for (const auto& [name, set] : graph.vertex_sets().List()) {
    if (set->vertices().empty()) continue;
    BfsResult result;
    hopwave::Bfs(graph, {.source_sets = {name}}, result);
    if (result.level_sizes.at(0) != set->vertices().size()) std::abort();
  }
}

void Use(Engine& engine, const Restored& restored) {
  const Graph& graph = *restored.graph;
  Search(graph);
  for (const auto& [name, features] : graph.features().List()) {
    hopwave::Aggregate(engine.catalog(), graph, {{.features = name, .ignore_weights = true}});
  }
  EdgeCollector removals;
  removals.AddEdge("ada", "007");
  removals.AddEdge("7", "-5");
  const EdgeBatch batch{.remove = std::move(removals).Finish()};
  Search(*engine.ChangeEdges(graph.name(), batch, restored.stage).graph);
}

}  // namespace
}  // namespace hopwave::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hopwave::HostBudget().set_limit(uint64_t{256} << 20);
  hopwave::testing::Input input({reinterpret_cast<const char*>(data), size});
  hopwave::testing::MemoryFileSystem disk = hopwave::testing::DiskFor(input);
  // A dense push finds parents among the in-edges, and so relies on both sides.
  hopwave::Engine engine(
      hopwave::OpenRanks({.devices = size % 2 == 0 ? "cpu" : "cpu:2", .threads = 1}).ranks,
      {.forced_step = hopwave::Step::kDensePush});
  for (const hopwave::Restored& restored : engine.catalog().Open("/state", disk)) {
    if (restored.graph != nullptr) hopwave::testing::Use(engine, restored);
  }
  return 0;
}
