#include "client/cli/table_file.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include <cmath>
#include "graph/columns/value_text.h"
#include "graph/ids.h"
#include "graph/readers/id_checks.h"
#include "graph/spellings.h"

namespace hopwave::cli {
namespace {

std::string CsvField(const std::string& id) {
  const bool guarded = NeedsGuard(id);
  if (!guarded && !NeedsQuotes(id)) return id;
  return (guarded ? "\"'" : "\"") + absl::StrReplaceAll(id, {{"\"", "\"\""}}) + '"';
}

std::string JsonValue(const std::string& id) { return nlohmann::json(id).dump(); }

}  // namespace

std::string ValueAsJson(const ColumnValues& values, size_t index) {
  const std::string text = FormatValue(values, index);
  const bool is_string = values.kind == ColumnKind::kText ||
                         values.kind == ColumnKind::kTimestamp || text.ends_with("inf");
  return text.empty() ? "null" : is_string ? JsonValue(text) : text;
}

TableFile::TableFile(const std::filesystem::path& path, OutputFormat format,
                     std::vector<std::string> columns, bool string_ids)
    : file_(path),
      csv_(format == OutputFormat::kCsv),
      string_ids_(string_ids),
      columns_(std::move(columns)) {
  for (std::string& name : columns_) name = csv_ ? CsvField(name) : JsonValue(name);
  if (!csv_) return;
  for (const std::string& name : columns_) AddCell(name);
}

void TableFile::AddId(const std::string& id) {
  if (string_ids_ || !ParseIntegerId(id)) return AddText(id);
  AddCell(id);
}

void TableFile::AddText(const std::string& text) {
  AddCell(csv_ ? CsvField(text) : JsonValue(text));
}

void TableFile::AddNumber(int64_t number) { AddCell(fmt::format_int(number).c_str()); }

void TableFile::AddNull() { AddCell(csv_ ? "" : "null"); }

void TableFile::AddReal(double real) {
  std::isfinite(real) ? AddCell(fmt::to_string(real)) : AddNull();
}

void TableFile::AddValue(const ColumnValues& values, size_t index) {
  if (!csv_) return AddCell(ValueAsJson(values, index));
  const std::string text = FormatValue(values, index);
  const bool needs_care = values.kind == ColumnKind::kText || text == "-inf";
  needs_care ? AddText(text) : AddCell(text);
}

void TableFile::AddValues(const ColumnValues& values) {
  std::vector<std::string> items(values.size());
  for (size_t i = 0; i < items.size(); ++i) items[i] = ValueAsJson(values, i);
  AddList(items, /*as_text=*/false);
}

void TableFile::AddIds(const std::vector<std::string>& ids) { AddList(ids, string_ids_); }

void TableFile::AddTexts(const std::vector<std::string>& texts) {
  AddList(texts, /*as_text=*/true);
}

void TableFile::Commit() {
  file_.Write(block_);
  file_.Commit();
}

void TableFile::AddList(const std::vector<std::string>& items, bool as_text) {
  std::string list = "[";
  for (const std::string& item : items) {
    list.append(list.size() > 1 ? "," : "").append(as_text ? JsonValue(item) : item);
  }
  list += ']';
  AddCell(csv_ ? CsvField(list) : list);
}

void TableFile::AddCell(std::string_view cell) {
  if (column_ > 0) block_ += ',';
  if (!csv_) block_.append(column_ == 0 ? "{" : "").append(columns_[column_]).append(":");
  block_ += cell;
  if (++column_ < columns_.size()) return;
  column_ = 0;
  block_ += csv_ ? "\n" : "}\n";
  file_.WriteIfLong(block_);
}

}  // namespace hopwave::cli
