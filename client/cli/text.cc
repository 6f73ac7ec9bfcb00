#include "client/cli/text.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/bits.h"
#include "base/text.h"

namespace hopwave::cli {
namespace {

// In characters, which is right for all but wide and combining ones.
size_t Width(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](unsigned char c) { return (c & 0xc0) != 0x80; });
}

std::string Bar(uint64_t size, uint64_t largest) {
  constexpr uint64_t kColumns = 48;
  constexpr std::array kEighths = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const uint64_t eighths = CeilDiv(size * kColumns * 8, largest);
  std::string bar;
  for (uint64_t i = 0; i < eighths / 8; ++i) bar += "█";
  return bar + kEighths[eighths % 8];
}

// The least of 1, 2, 5, 10, 20, ... that fits the chart on a screen.
size_t LevelsPerBar(size_t levels) {
  constexpr size_t kMostBars = 40;
  for (size_t power = 1;; power *= 10) {
    for (const size_t step : {power, 2 * power, 5 * power}) {
      if (CeilDiv(levels, step) <= kMostBars) return step;
    }
  }
}

}  // namespace

std::string Grouped(uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string Count(uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", Grouped(count), count == 1 ? one : many);
}

std::string Shown(std::string_view text) {
  const auto plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("._-:/@").find(c) != std::string_view::npos;
  };
  return !text.empty() && std::ranges::all_of(text, plain) ? std::string(text) : Quote(text);
}

std::string Table(std::string_view alignment, const std::vector<TextRow>& rows) {
  std::vector<size_t> widths(alignment.size());
  for (const TextRow& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Width(row[i]));
  }
  std::string table;
  for (const TextRow& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - Width(row[i]), ' ');
      line += (alignment[i] == '<' ? row[i] + padding : padding + row[i]) + "  ";
    }
    absl::StripTrailingAsciiWhitespace(&line);
    table += line + '\n';
  }
  return table;
}

std::string LevelChart(std::span<const uint64_t> levels) {
  const size_t step = LevelsPerBar(levels.size());
  std::vector<uint64_t> sizes(CeilDiv(levels.size(), step));
  for (size_t level = 0; level < levels.size(); ++level) sizes[level / step] += levels[level];
  const uint64_t largest = std::ranges::max(sizes);

  std::vector<TextRow> rows = {{"Distance", "Vertices"}};
  for (size_t bar = 0; bar < sizes.size(); ++bar) {
    const size_t first = bar * step;
    const size_t last = std::min(first + step, levels.size()) - 1;
    rows.push_back({first == last ? Grouped(first) : Grouped(first) + "-" + Grouped(last),
                    Grouped(sizes[bar]), Bar(sizes[bar], largest)});
  }
  return Table(">><", rows);
}

}  // namespace hopwave::cli
