// The walk-through in examples/, run as it is written.
#include <filesystem>
#include <sstream>

#include "tests/service/fixtures.h"

namespace hopwave::testing {
namespace {

struct Step {
  std::string command;
  std::string output;
};

// In a console block, "$ " starts a command, and the lines below are what it prints.
std::vector<Step> StepsOf(const std::string& markdown) {
  std::vector<Step> steps;
  std::istringstream lines(markdown);
  bool in_console = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      in_console = line == "```console";
    } else if (in_console && line.starts_with("$ ")) {
      steps.push_back({.command = line.substr(2)});
    } else if (in_console) {
      steps.at(steps.size() - 1).output += line + '\n';
    }
  }
  return steps;
}

std::string WithoutTimes(std::string text) {
  for (size_t unit = 0; (unit = text.find(" ms ", unit)) != std::string::npos; ++unit) {
    const size_t number = text.find_last_not_of("0123456789.", unit - 1) + 1;
    text.erase(number, unit - number);
    unit = number;
  }
  return text;
}

TEST(WalkThrough, EveryCommandPrintsWhatThePageShows) {
  const Server server;
  const Folder folder;
  std::filesystem::copy(HOPWAVE_EXAMPLES_DIR, folder / "examples");
  const Surroundings shell{.environment = {"HOPWAVE_SERVER=" + server.address()}};
  const std::vector<Step> steps = StepsOf(ReadFile(folder / "examples/payments.md"));
  ASSERT_GE(steps.size(), 10);
  for (const auto& [command, output] : steps) {
    SCOPED_TRACE(command);
    const std::string script = R"(cd "$0" && PATH=$1:$PATH && )" + command;
    const Outcome outcome =
        Process("/bin/sh", {"-c", script, folder.path(), ProgramFolder()}, shell).Wait();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    EXPECT_EQ(WithoutTimes(outcome.out), WithoutTimes(output));
  }
}

}  // namespace
}  // namespace hopwave::testing
