// Rows of ids and numbers, as CSV that a spreadsheet shows as written, or as JSON Lines.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/columns.h"
#include "client/cli/output_file.h"

namespace hopwave::cli {

enum class OutputFormat { kCsv, kJsonLines, kNpy, kGraphviz };

// A number, a Boolean, a string or null. JSON has no infinity, so that is a string.
std::string ValueAsJson(const ColumnValues& values, size_t index);

// Takes its cells row by row. The file appears whole, on Commit(), or not at all. In CSV, text
// that a spreadsheet would run as a formula gets a leading apostrophe.
class TableFile {
 public:
  // `format` is kCsv or kJsonLines. Ids are written as a graph with `string_ids` has them.
  TableFile(const std::filesystem::path& path, OutputFormat format,
            std::vector<std::string> columns, bool string_ids);

  void AddId(const std::string& id);
  void AddId(int64_t id) { AddNumber(id); }
  void AddText(const std::string& text);
  void AddNumber(int64_t number);
  void AddNull();
  void AddReal(double real);  // One that is not finite is null.
  void AddValue(const ColumnValues& values, size_t index);
  // In CSV a list is one cell, which holds it as JSON.
  void AddIds(const std::vector<std::string>& ids);
  void AddTexts(const std::vector<std::string>& texts);
  void AddValues(const ColumnValues& values);

  void Commit();

 private:
  void AddList(const std::vector<std::string>& items, bool as_text);
  void AddCell(std::string_view cell);

  OutputFile file_;
  const bool csv_;
  const bool string_ids_;
  std::vector<std::string> columns_;  // As they are written.
  size_t column_ = 0;
  std::string block_;
};

}  // namespace hopwave::cli
