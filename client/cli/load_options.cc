#include "client/cli/load_options.h"

#include "client/cli/options.h"
#include "graph/readers/read_graph.h"

namespace hopwave::cli {

void AddLayoutOptions(CLI::App& app, Arguments& args) {
  const auto group = OpenGroup(app, kLoadGroup);
  AddChoice(app, "--format", "Default: from the name and first lines", args.file_options.format,
            kFormatNames);
  const auto add_column = [&](const char* name, std::string& column) {
    app.add_option(name, column, "A name in an edge list's header, or a position from 1")
        ->type_name("COLUMN");
  };
  add_column("--source-column", args.file_options.source_column);
  add_column("--target-column", args.file_options.target_column);
  add_column("--type-column", args.file_options.type_column);
  add_column("--weight-column", args.file_options.weight_column);

  AddText(app, "--delimiter", "C", "What separates an edge list's fields: one character, or tab",
          [&args](const std::string& text) {
            if (!ParseDelimiter(text))
              throw UsageError("--delimiter takes a character, and none was given");
            args.file_options.delimiter = text;
          });
  app.add_option("--time-format", args.file_options.time_format,
                 "How times are written, as '%d/%m/%Y %H:%M'")
      ->type_name("FORMAT");
  app.add_flag("--skip-incomplete", args.file_options.skip_incomplete,
               "Leave out rows that lack an end, a weight or a type");
  app.add_flag("--ignore-types", args.load_options.ignore_types, "Keep no edge types");
  const auto add_flag = [&](const char* name, const char* help, bool header) {
    return app.add_flag_callback(
        name, [&args, header] { args.file_options.has_header = header; }, help);
  };
  CLI::Option* header = add_flag("--header", "An edge list's first row holds column names", true);
  add_flag("--no-header", "Its first row is an edge", false)->excludes(header);
}

void AddLoadOptions(CLI::App& app, Arguments& args) {
  AddLayoutOptions(app, args);
  const auto group = OpenGroup(app, kLoadGroup);
  AddValue(app, "--vertices", "FILE", "Declare the vertices, and their order, one on each row",
           args.file_options.vertex_list);
  AddRepeated(app, "--edge-column", "COLUMN", "Keep this column too, for conditions and paths",
              args.file_options.edge_columns);
  app.add_flag("--all-edge-columns", args.file_options.all_edge_columns, "Keep them all");
  app.add_flag("--undirected", args.load_options.undirected, "Have each edge run both ways");
  app.add_flag("--deduplicate", args.load_options.deduplicate, "Drop repeated edges");
}

void AddWeightsOption(CLI::App& app, Arguments& args) {
  app.add_flag("--ignore-weights", args.load_options.ignore_weights,
               "Keep no edge weights, which saves memory")
      ->group(kLoadGroup);
}

void AddOnServerOption(CLI::App& app, Arguments& args) {
  app.add_flag("--on-server", args.file_options.on_server,
               "The files are under the server's --data-dir")
      ->group(kLoadGroup);
}

}  // namespace hopwave::cli
