// The layout of a state directory, in every format. tests/storage/fixtures has a directory in each.
//
// graphs/NAME has a `manifest`, which lists files called N.graph, N.log, N.matrix, N.set, N.column
// and N.index. A change syncs its files, writes the next manifest in the room of `manifest.spare`,
// and renames that into place. Bytes past a file's listed length never took effect. A compaction
// writes its graph as `compacting`, at the top, first.
//
// A file is a run of records: an 8-byte ASCII tag, the payload's length, its XXH3-64 seeded with
// the record's offset, and the payload. The first is `hopwave`, with the file's own format. Numbers
// are little-endian, and u64 unless stated. A vertex's position is its index in public order,
// counting those that the log has removed, and its place is its index in storage order.
//
// The manifest has all but the first of these for the active version, and again for the staged one.
//   manifest    the name's last version
//   version     its number, or 0; its graph file's N and length; the serial up to which activation
//               drops items; whether the active version has since taken a batch
//   items       its index file's N, or 0, and length; the count of entries there; the count here
//   name, item  for each entry: 1 for a matrix, 2 for a set or 4 for a vertex column; its file's N,
//               or 0 if dropped, and length; its serial; the file's length before its updates, and
//               their count
//   log         if there is a version, its log's N. The log may have a later version than this.
// An index file takes the entries once there are over 16. A later entry overrides an earlier, and
// the manifest's override all.
//
// A list of ids, wherever there is one:
//   ids           the count; the first id, if they are a range
//   integers      i64 by position, unless they are a range
//   text, starts  string ids, end to end, and their bounds
//   sorted        u32 positions by ascending id, or none if they are in order
//
// A graph:
//   graph       whether it is undirected, has no repeats, has weights, and negates a reverse's
//               weight; the count of types
//   type        for each type, its name
//   column      four times: the loaded table's names for sources, targets, weights and types
//   layout      which columns the first two were, from 0
//   columns     the count of edge columns
//   name, kind  for each of those. Kinds count from 0: int64, float64, Boolean, text, timestamp and
//               rows. Text and rows then have their ascending values, as a list of ids. A row is a
//               byte, its DType in the API, and then its elements.
//   the vertices' ids
//   places      u32 by position
// Then come the out-edges, and a directed graph's in-edges. An undirected edge is in both rows, and
// a loop once. Each side is `degrees`, by place, and then blocks:
//   block       its count of rows
//   ends        u32 places, each row sorted by place, type and arrival
//   types       u16, if there are any
//   weights     on the last side, if there are any: f64, of the edge into the row
//   cells       if there are columns, all of one arc's and then the next's (graph/columns/cell.h)
//
// A log, whose length is not listed, has these for each sync. A bad record with a `synced` anywhere
// after it is damage, and any other is a torn tail.
//   batches     the last version, and then a file of its own
//   synced      that version again, written once the record before is on the disk
// In the inner file each batch is:
//   change      its version; its counts of new vertices, new types and columns
//   the ids of those vertices, if any, and a `type` for each of those types
//   removed     for each edge four u32: its ends' positions, its type, and its index among the
//               edges with the same three
//   added       pairs of u32 positions; then their `types` and `weights`, and each column as
//               `name`, `kind` and `cells`
//   gone        the u32 positions of vertices that were removed
//
// A matrix:
//   dtype         its name
//   shape         i64. Vertices past it have zeros.
//   missing       u32 positions with no row
//   rows          by position, repeated until all have come
//   update, rows  for each update: u32 positions, and their rows
//
// A vertex column is `name` and `kind` as above, and `cells` by position. Vertices past them have
// no value. Each `update` has u32 positions, and then the same three records. Updates of a matrix
// or a column are appended until, at 16 KiB more each, they outgrow both the rest of the file and
// 1 MiB.
//
// A set is `members`, ascending u32 positions. If the graph lacked any, their ids follow, and
// `among`, its count of positions then.
//
// The file `unloaded`, at the top, keeps versions rising.
//   versions    the highest of any forgotten name, and then each name's last
//   names       up to 4,096, each ended by a line feed
//
// Format 3 has no log, columns of rows, `among` or updates of columns. A version gets an empty log
// as it is opened or, on a full disk, with its first batch.
//
// Format 2 also has no `columns`, `cells` or vertex columns.
//
// Format 1 also has no `column`, `layout`, `missing`, index or `unloaded`, and a set has only
// `members`. A manifest's `version` ends with its counts of matrices and, if any, sets. Each matrix
// then has `features`, its name, and `matrix`: N, length, length before updates, and their count.
// Each set has `set`, its name, and `file`: N and length.
#pragma once

#include <bit>
#include <cstdint>

namespace hopwave {

static_assert(std::endian::native == std::endian::little, "arrays are stored as they lie");

// What this release writes. It reads every format up to this.
inline constexpr uint64_t kStorageFormat = 4;

}  // namespace hopwave
