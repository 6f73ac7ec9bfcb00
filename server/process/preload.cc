#include "server/process/preload.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "graph/names.h"
#include "graph/readers/read_graph.h"
#include "proto/records.h"
#include "server/process/log.h"
#include "server/process/settings_file.h"
#include "server/rpc/handlers.h"

namespace hopwave::server {
namespace {

using nlohmann::json;

// One key of a graph's entry, with its value.
struct Option {
  bool Switch() const {
    if (!value.is_boolean())
      Fail(ErrorCode::kInvalidArgument, "{} takes true or false", Quote(key));
    return value.get<bool>();
  }

  std::string Text() const {
    if (!value.is_string()) Fail(ErrorCode::kInvalidArgument, "{} takes a string", Quote(key));
    return value.get<std::string>();
  }

  std::string Column() const { return value.is_number_unsigned() ? value.dump() : Text(); }

  std::vector<std::string> Paths() const {
    if (!value.is_array() || !std::ranges::all_of(value, &json::is_string)) {
      Fail(ErrorCode::kInvalidArgument, R"({} takes a list of paths, such as ["edges.csv"])",
           Quote(key));
    }
    return value.get<std::vector<std::string>>();
  }

  v1::FileFormat Format() const {
    for (const auto& [name, format] : kFormatNames) {
      if (name == Text()) return wire::Encode<v1::FileFormat>(format);
    }
    Fail(ErrorCode::kInvalidArgument,
         "{} takes edgelist, csv, mtx, metis, dimacs, npy, npz or graphml, not {}", Quote(key),
         Quote(Text()));
  }

  const std::string& key;
  const json& value;
};

void Apply(const Option& option, v1::LoadHeader& header) {
  v1::FileInput& input = *header.mutable_file();
  const std::string& key = option.key;
  if (key == "name") return header.set_graph(option.Text());
  if (key == "undirected") return header.set_undirected(option.Switch());
  if (key == "deduplicate") return header.set_deduplicate(option.Switch());
  if (key == "ignore_weights") return header.set_ignore_weights(option.Switch());
  if (key == "ignore_types") return header.set_ignore_types(option.Switch());
  if (key == "vertices") return input.set_vertex_list(option.Text());
  if (key == "format") return input.set_format(option.Format());
  if (key == "header") return input.set_has_header(option.Switch());
  if (key == "delimiter") return input.set_delimiter(option.Text());
  if (key == "skip_incomplete") return input.set_skip_incomplete(option.Switch());
  if (key == "source_column") return input.set_source_column(option.Column());
  if (key == "target_column") return input.set_target_column(option.Column());
  if (key == "type_column") return input.set_type_column(option.Column());
  if (key == "weight_column") return input.set_weight_column(option.Column());
  if (key == "time_format") return input.set_time_format(option.Text());
  if (key == "edge_columns") {
    if (option.value == "all") return input.set_all_edge_columns(true);
    if (!option.value.is_array())
      Fail(ErrorCode::kInvalidArgument, R"({} takes a list, or "all")", Quote(key));
    for (const json& column : option.value) input.add_edge_columns(Option{key, column}.Column());
    return;
  }
  if (key != "files")
    Fail(ErrorCode::kInvalidArgument, "{} is not a key; docs/operation.md lists them", Quote(key));
  for (const std::string& path : option.Paths()) input.add_parts(path);
}

v1::LoadHeader Decode(const json& entry) {
  v1::LoadHeader header;
  if (entry.is_object()) {
    for (const auto& item : entry.items()) Apply({item.key(), item.value()}, header);
  }
  if (header.graph().empty() || header.file().parts().empty()) {
    Fail(ErrorCode::kInvalidArgument,
         R"(it needs a name and files, as {{"name": "roads", "files": ["roads.csv"]}})");
  }
  CheckName(header.graph(), "a graph");
  header.mutable_file()->set_on_server(true);
  return header;
}

json Parse(const std::string& path) {
  std::vector<std::set<std::string>> keys;  // Of each object that is open.
  const auto refuse_repeats = [&](int /*depth*/, json::parse_event_t event, const json& key) {
    if (event == json::parse_event_t::object_start) keys.emplace_back();
    if (event == json::parse_event_t::object_end) keys.pop_back();
    if (event == json::parse_event_t::key && !keys.back().insert(key.get<std::string>()).second) {
      Fail(ErrorCode::kInvalidArgument, "{} has the key {} twice in one object", Quote(path),
           Quote(key.get<std::string>()));
    }
    return true;
  };
  try {
    return json::parse(ReadSettingsFile("--preload", path), refuse_repeats);
  } catch (const json::exception& error) {
    Fail(ErrorCode::kInvalidArgument, "{} is not JSON: {}", Quote(path), Quote(error.what()));
  }
}

// A damaged graph has been moved out of the way, and so has left its name free. One that was left
// in place can be neither served nor, without loss, replaced.
bool Holds(std::span<const Restored> restored, const std::string& name) {
  bool held = false;
  for (const Restored& found : restored) {
    if (found.name != name || found.outcome == Restored::Outcome::kDamaged) continue;
    held = true;
    if (found.outcome == Restored::Outcome::kServing || found.stage == Stage::kStaged) continue;
    Fail(ErrorCode::kFailedPrecondition,
         "cannot restore {}, which --preload names; take it out of the manifest to start without "
         "it: {}",
         name, found.cause);
  }
  return held;
}

void Load(const v1::LoadHeader& header, const DataDir* data_dir, Engine& engine) {
  bool sent = false;
  const auto receive = [&](v1::LoadGraphRequest& request) {
    *request.mutable_header() = header;
    request.set_last(true);
    return !std::exchange(sent, true);
  };
  LoadStream(engine, receive, data_dir, NeverStop);
}

}  // namespace

std::vector<v1::LoadHeader> ReadManifest(const std::string& path) {
  const json manifest = Parse(path);
  if (manifest.size() != 1 || !manifest.contains("graphs") || !manifest["graphs"].is_array()) {
    Fail(ErrorCode::kInvalidArgument, R"({} must hold {{"graphs": [...]}}, and nothing else)",
         Quote(path));
  }
  std::vector<v1::LoadHeader> headers;
  for (const json& entry : manifest["graphs"]) {
    try {
      v1::LoadHeader header = Decode(entry);
      if (std::ranges::count(headers, header.graph(), &v1::LoadHeader::graph) > 0) {
        Fail(ErrorCode::kInvalidArgument, "an earlier one is named {} too", Quote(header.graph()));
      }
      headers.push_back(std::move(header));
    } catch (const Error& error) {
      Fail(ErrorCode::kInvalidArgument, "{}, graph {}: {}", Quote(path), headers.size() + 1,
           error.what());
    }
  }
  return headers;
}

void Preload(std::span<const v1::LoadHeader> manifest, std::span<const Restored> restored,
             const DataDir* data_dir, Engine& engine) {
  for (const v1::LoadHeader& header : manifest) {
    const std::string& name = header.graph();
    if (Holds(restored, name)) {
      Log(LogLevel::kInfo, "preload_skipped",
          fmt::format("did not preload {}: the state directory has it", name), {{"graph", name}});
      continue;
    }
    try {
      Load(header, data_dir, engine);
    } catch (const Error& error) {
      Fail(ErrorCode::kFailedPrecondition, "cannot preload {}: {}", name, error.what());
    }
  }
}

}  // namespace hopwave::server
