// The `hopwave` command.
#include <cstdio>
#include <exception>

#include "client/cli/arguments.h"
#include "client/cli/commands.h"

namespace hopwave::cli {
namespace {

void Run(const Arguments& arguments) {
  if (arguments.command == "generate") {
    // Not on standard output, which may be where the edges went.
    std::fputs(WriteGeneratedGraph(arguments).c_str(), stderr);
    return;
  }
  Print(RunOnServer(arguments));
}

int Complain(const std::exception& error, int status) {
  std::fprintf(stderr, "hopwave: %s\n", error.what());
  return status;
}

}  // namespace
}  // namespace hopwave::cli

int main(int argc, char** argv) {
  namespace cli = hopwave::cli;
  try {
    if (const auto arguments = cli::ParseArguments(argc, argv)) cli::Run(*arguments);
    return 0;
  } catch (const cli::UsageError& error) {
    return cli::Complain(error, 2);
  } catch (const std::exception& error) {
    return cli::Complain(error, 1);
  }
}
