"""DataFrames and Parquet files, and which of their columns hold the edges."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from hopwave._arguments import integer, open_file
from hopwave.errors import FailedPrecondition, InvalidArgument

Column = str | int

# As the server knows them in files. Where a table has several pairs, the earliest here counts.
_END_NAMES = [
    ("startid", "endid"),
    ("source", "target"),
    ("src", "dst"),
    ("from", "to"),
    ("fromnodeid", "tonodeid"),
    ("fromnode", "tonode"),
    ("fromid", "toid"),
    ("sourceid", "targetid"),
    ("srcid", "dstid"),
    ("sourcenode", "targetnode"),
    ("source", "destination"),
    ("src", "dest"),
    ("origin", "destination"),
    ("head", "tail"),
    ("node1", "node2"),
    ("id1", "id2"),
]
_OTHER_NAMES = {"weight": ["weight"], "type": ["~label", "type", "edgetype", "relation"]}
_ID_NAMES = ["id", "nodeid", "vertexid", "node", "vertex", "name"]


def _plain(name: str) -> str:
    """Without letter case, punctuation or Neo4j's annotations."""
    name = re.sub(r"(?i)^.*(?=:(id|start_id|end_id|type)\b)|:(int|long|float|double)$", "", name)
    return re.sub(r"\(.*\)$|[\W_]", "", name).lower()


def _id_space(name: str) -> str:
    """The "People" of ":START_ID(People)"."""
    return "".join(re.findall(r":.*\((.*)\)$", name))


@dataclass(frozen=True)
class Table:
    format: str
    names: list[str]
    column: Callable[[int], Any]
    parts: int = 1

    def find(self, column: Column) -> int:
        """A name, or a position from 1."""
        if not isinstance(column, str):
            return integer(column, "a column's position", range(1, len(self.names) + 1)) - 1
        if column not in self.names:
            raise InvalidArgument(f"no column is named {column!r}: there are {self.names}")
        return self.names.index(column)

    def choose(self, chosen: dict[str, Column | None]) -> dict[str, int]:
        """Where each role of `chosen` is: as it says, or else by the well-known names."""
        if len(self.names) < 2:
            raise InvalidArgument("a table needs a column of sources and one of targets")
        source, target = self._ends(chosen.get("source") is None and chosen.get("target") is None)
        roles = {"source": source, "target": target}
        roles |= {role: self.find(column) for role, column in chosen.items() if column is not None}
        if roles["source"] == roles["target"]:
            raise InvalidArgument(
                f"the column {self.names[roles['source']]!r} cannot hold both ends of the edges; "
                "give source_column and target_column"
            )
        for role in chosen.keys() - roles.keys():
            found = self._known(_OTHER_NAMES[role])
            if found is not None and found not in roles.values():
                roles[role] = found
        return roles

    def ids(self) -> Any:
        """The column of a vertex list."""
        return self.column(self._known(_ID_NAMES) or 0)

    def _ends(self, unchosen: bool) -> tuple[int, int]:
        pairs = ((self._known([source]), self._known([target])) for source, target in _END_NAMES)
        known = next(((s, t) for s, t in pairs if s is not None and t is not None), None)
        if known is None and len(self.names) > 2 and self.names[0] == "Unnamed: 0":
            return 1, 2  # pandas has read back its own row numbers.
        remedy = "give source_column and target_column"
        if unchosen and known is None and len(self.names) > 2:
            if _plain(self.names[0]) in ("id", "edgeid", "index"):
                raise InvalidArgument(f"{self.names[0]!r} seems to number the edges; {remedy}")
        elif unchosen and known and len({_id_space(self.names[end]) for end in known}) > 1:
            raise InvalidArgument(
                "the two ends have different id spaces, in which one id may name two vertices; "
                f"if none does, {remedy}"
            )
        return known or (0, 1)

    def _known(self, wanted: list[str]) -> int | None:
        """Gremlin's "~from" and Neo4j's ":TYPE" go before a column that is merely called so."""
        found = [
            (not name.startswith(("~", ":")), wanted.index(spelling), index)
            for index, name in enumerate(self.names)
            for spelling in (name.lower(), _plain(name))
            if spelling in wanted
        ]
        return min(found)[-1] if found else None


def from_dataframe(frame: Any) -> Table:
    return Table("dataframe", list(map(str, frame.columns)), lambda index: frame.iloc[:, index])


def is_parquet(path: str) -> bool:
    return path.lower().endswith((".parquet", ".pq"))


def from_parquet(paths: Sequence[str]) -> Table:
    """A column is read when it is asked for."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise FailedPrecondition("reading Parquet needs pyarrow: pip install pyarrow") from None

    def read(path: str, take: Callable[[Any], Any]) -> Any:
        with open_file(path) as file:
            try:
                return take(pyarrow.parquet.ParquetFile(file, page_checksum_verification=True))
            except (pyarrow.ArrowException, OSError) as error:
                raise InvalidArgument(f"{path!r} is not a sound Parquet file: {error}") from None

    schema, *others = (read(path, lambda file: file.schema_arrow) for path in paths)
    for path, other in zip(paths[1:], others, strict=True):
        # Joining them would convert values, and could turn the id "007" into 7.
        if (other.names, other.types) != (schema.names, schema.types):
            raise InvalidArgument(f"{path!r} has other columns or types than {paths[0]!r}")

    def column(index: int) -> Any:
        name, chunks = schema.names[index], []
        for path in paths:
            values = read(path, lambda file: file.read([name]).column(0))
            if values.null_count:
                row = values.is_null().index(True).as_py() + 1
                raise InvalidArgument(f"{path!r}, row {row}: the column {name!r} has no value")
            chunks += values.chunks
        return pyarrow.chunked_array(chunks, schema.types[index]).to_numpy()

    return Table("parquet", schema.names, column, len(paths))
