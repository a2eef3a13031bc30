"""Tables whose rows name their own columns: JSON, JSON Lines and Parquet."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from textclf.document import notes
from textclf.errors import TextclfError
from textclf.readers.decoding import lines_of, to_text
from textclf.readers.streams import Expansion, read_whole
from textclf.readers.tables.columns import SAMPLE_ROWS, name_key
from textclf.readers.tables.rows import Cells, Table

NESTING = 3  # Objects inside objects become dotted column names down to this depth.


def json_table(stream: IO[bytes]) -> Table:
    return _table(iter(_records_in(_parse(to_text(read_whole(stream)), 1))))


def json_lines_table(stream: IO[bytes]) -> Table:
    numbered = enumerate(lines_of(stream), 1)
    return _table(_parse(line, number) for number, line in numbered if line.strip())


def is_json_line(line: str) -> bool:
    try:
        return isinstance(json.loads(line, strict=False), dict | list)
    except (ValueError, RecursionError):
        return False


def _parse(text: str, first_line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise TextclfError(
            f"Line {line} is not valid JSON: {error.msg.removesuffix(' at')}. Mend it."
        ) from None
    except RecursionError:
        raise TextclfError("Its JSON is past the limit on nesting. Flatten it.") from None


def _records_in(value: Any, depth: int = 0) -> Iterable[Any]:
    """The records of a whole JSON file: an array, one inside a wrapper, or pandas's layouts."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [value["columns"], *value["data"]]
    if any(isinstance(v, str) and name_key(k) == "text" for k, v in value.items()):
        return [value]
    members = list(value.values())
    tables = [k for k, v in value.items() if v and isinstance(v, list) and isinstance(v[0], dict)]
    if len(tables) > 1:
        raise TextclfError(f"It holds several tables ({', '.join(tables)}). Save one on its own.")
    if tables:
        return list(value[tables[0]])
    if members and all(isinstance(m, list) and len(m) == len(members[0]) for m in members):
        return [dict(zip(value, row, strict=True)) for row in zip(*members, strict=True)]
    if not members or not all(isinstance(member, dict) for member in members):
        return [value]
    if all(key.isdecimal() for key in members[0]):
        return [{name: column.get(key) for name, column in value.items()} for key in members[0]]
    if len(members) == 1 and depth < NESTING:
        return _records_in(members[0], depth + 1)
    return [{"id": key, **member} for key, member in value.items()]


def _table(records: Iterator[Any]) -> Table:
    sample = list(islice(records, SAMPLE_ROWS))
    if sample and all(isinstance(record, list) for record in sample):
        return Table(r if isinstance(r, list) else [r] for r in chain(sample, records))
    names = list(dict.fromkeys(name for record in sample for name in _flat(record)))
    return Table(_rows(chain(sample, records), names), names)


def _rows(records: Iterable[Any], names: list[str]) -> Iterator[Cells]:
    known, has_warned = set(names), False
    for record in map(_flat, records):
        if not has_warned and (has_warned := not known.issuperset(record)):
            late = min(record.keys() - known)
            notes.warning(
                "Keys such as '%s', first seen after record %d, are not read.", late, SAMPLE_ROWS
            )
        yield [*map(record.get, names)]


def _flat(record: Any, depth: int = NESTING) -> dict[str, Any]:
    if not isinstance(record, dict):
        return {"text": record}
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict) and depth:
            flat |= {f"{name}.{inner}": v for inner, v in _flat(value, depth - 1).items()}
        else:
            flat[name] = value
    return flat


def parquet_table(stream: IO[bytes], expansion: Expansion) -> Table:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    for group in range(file.num_row_groups):
        expansion.add_unpacked(file.metadata.row_group(group).total_byte_size)

    def rows() -> Iterator[Cells]:
        decoded = Expansion(expansion.packed)  # Repeated values are stored once, but read often.
        for batch in file.iter_batches(batch_size=256):
            decoded.add_unpacked(batch.nbytes)
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    return Table(rows(), file.schema_arrow.names)
