#include "storage/change.h"

#include <algorithm>
#include <cmath>

#include "storage/id_records.h"

namespace hopwave {

void Change::Write(RecordWriter& file) const {
  file.WriteNumbers("change", {version, arrivals.size(), new_types.size(), columns.size()});
  if (arrivals.size() > 0) WriteIds(file, arrivals);
  for (const std::string& name : new_types) file.Write("type", name);
  file.Write("removed", removed);
  file.Write("added", added);
  file.Write("types", types);
  file.Write("weights", weights);
  for (const StoredColumn& column : columns) WriteColumn(file, column.type, column.cells);
  file.Write("gone", departures);
}

Change Change::Read(RecordReader& file) {
  const auto [version, arrivals, new_types, columns] = file.ReadNumbers<4>("change");
  file.Expect(new_types <= kMaxEdgeTypes && columns <= kMaxColumns, "a count is out of range");
  Change change{.version = version};
  if (arrivals > 0) change.arrivals = ReadIds(file);
  while (change.new_types.size() < new_types) change.new_types.push_back(file.ReadText("type"));
  file.Read("removed", change.removed);
  file.Read("added", change.added);
  file.Read("types", change.types);
  file.Read("weights", change.weights);
  file.Expect(std::ranges::none_of(change.weights, [](double one) { return std::isnan(one); }),
              "a weight is no number");
  while (change.columns.size() < columns)
    change.columns.push_back(ReadColumn(file, change.added.size()));
  file.Read("gone", change.departures);
  return change;
}

}  // namespace hopwave
