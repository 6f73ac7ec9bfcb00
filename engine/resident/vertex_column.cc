#include "engine/resident/vertex_column.h"

#include "base/fail.h"
#include "base/text.h"

namespace hopwave {

void VertexColumn::FailUnknown(std::string_view name) {
  Fail(ErrorCode::kNotFound, "the graph has no vertex column {}; put it first", Quote(name));
}

void VertexColumn::Set(Vertex vertex, Cell cell) {
  if (cell == (*this)[vertex]) return;
  pages_.resize(std::max(pages_.size(), vertex / kPageCells + 1));
  std::shared_ptr<Array<Cell>>& page = pages_[vertex / kPageCells];
  if (page == nullptr) page = std::make_shared<Array<Cell>>(kPageCells, kMissingCell);
  if (page.use_count() > 1) page = std::make_shared<Array<Cell>>(*page);
  (*page)[vertex % kPageCells] = cell;
}

void VertexColumn::SetEach(std::span<const Vertex> vertices, const ColumnType& given,
                           std::span<const Cell> cells) {
  const ColumnUnion both(type, given);
  type = both.type();
  for (size_t i = 0; i < cells.size(); ++i) {
    const Cell cell = both.FromAdded(cells[i]);
    if (vertices[i] != kNoVertex) Set(vertices[i], cell);
  }
}

std::shared_ptr<VertexColumn> VertexColumn::Moved(std::span<const Vertex> from,
                                                  std::span<const Vertex> to) const {
  TextSorter texts(type);
  for (const Vertex vertex : from) texts.Keep((*this)[vertex]);
  auto moved = std::make_shared<VertexColumn>(texts.Sort());
  moved->serial = serial;
  for (size_t i = 0; i < from.size(); ++i) moved->Set(to[i], texts.NewCell((*this)[from[i]]));
  return moved;
}

}  // namespace hopwave
