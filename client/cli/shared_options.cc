#include "client/cli/shared_options.h"

#include "client/cli/access_options.h"

namespace hopwave::cli {
namespace {

void AddServerFlag(CLI::App& app, const std::string& name, const char* type, const char* help,
                   Arguments& args) {
  AddText(app, name, type, help, [name, &args](const std::string& value) {
    args.server_flags.insert(args.server_flags.end(), {name, value});
  })->group(kPrivateGroup);
}

}  // namespace

void AddServerOptions(CLI::App& app, Arguments& args) {
  app.add_option("--server", args.server, "HOST:PORT or unix:PATH (default: $HOPWAVE_SERVER)")
      ->type_name("ADDR");
  AddAccessOptions(app, args);
}

void AddCommonOptions(CLI::App& app, Arguments& args) {
  AddServerOptions(app, args);
  app.add_flag("--json", args.json, "Print one JSON object");
}

void AddDeviceOptions(CLI::App& app, Arguments& args) {
  AddServerFlag(app, "--devices", "SPEC", "auto (default), cpu, cpu:N, cuda or cuda:0,1", args);
  AddServerFlag(app, "--threads", "N",
                "CPU threads (default: every core, up to a container's quota)", args);
}

void AddSearchServerOptions(CLI::App& app, Arguments& args) {
  AddServerFlag(app, "--merge", "auto|allreduce", "How ranks merge their frontiers", args);
  AddServerFlag(app, "--small-query-edges", "N", "Edges that a search may read on a host thread",
                args);
}

CLI::Option* AddFileOrName(CLI::App& app, Arguments& args) {
  return AddValue(app, "GRAPH", "", "A file or, with a server, a loaded graph's name", args.graph);
}

}  // namespace hopwave::cli
