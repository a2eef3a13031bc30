"""Tables whose rows name their own columns: JSON, JSON Lines and Parquet."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any

from textclf.document import ReadOptions, notes
from textclf.errors import TextclfError
from textclf.readers.decoding import Lines, to_text
from textclf.readers.tables.columns import SAMPLE_ROWS, is_usual_name, name_key
from textclf.readers.tables.rows import Cells, Table
from textclf.streams import Expansion, read_whole

WRAPPERS = "data", "records", "rows", "items", "results"
NESTING = 3  # Objects inside objects become dotted column names down to this depth.


def json_table(stream: IO[bytes], options: ReadOptions) -> Table:
    records = list(_records_in(_parse(to_text(read_whole(stream)), 1)))
    return _table(records, iter(()), options)


def json_lines_table(stream: IO[bytes], options: ReadOptions) -> Table:
    lines = enumerate(Lines(stream), 1)
    records = (_parse(line.rstrip(), number) for number, line in lines if line.strip())
    return _table(list(islice(records, SAMPLE_ROWS)), records, options)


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
    members = list(value.values())
    tables = [
        k
        for k, v in value.items()
        if v and isinstance(v, list) and (k in WRAPPERS or isinstance(v[0], dict))
    ]
    if any(isinstance(v, str) and name_key(k) == "text" for k, v in value.items()):
        tables = [key for key in tables if key in WRAPPERS or _has_texts(value[key])]
    if len(tables) > 1:
        raise TextclfError(f"It holds several tables ({', '.join(tables)}). Save one on its own.")
    if tables:
        notes.info("Reading the records under the key '%s'.", tables[0])
        return list(value[tables[0]])
    if members and all(isinstance(m, list) and len(m) == len(members[0]) for m in members):
        return [dict(zip(value, row, strict=True)) for row in zip(*members, strict=True)]
    if not members or not all(isinstance(member, dict) for member in members):
        return [value]
    are_columns = len(members) > 1 and sum(map(is_usual_name, value)) > sum(
        map(is_usual_name, members[0])
    )
    if are_columns or all(key.isdecimal() for key in members[0]):
        return [{name: column.get(key) for name, column in value.items()} for key in members[0]]
    if len(members) == 1 and depth < NESTING:
        return _records_in(members[0], depth + 1)
    return [{"id": key, **member} for key, member in value.items()]


def _has_texts(records: list[Any]) -> bool:
    """Unlike the spans or tags of one document."""
    pairs = (pair for record in records[:20] for pair in _flat(record).items())
    return any(is_usual_name(name) and len(str(cell).split()) > 1 for name, cell in pairs)


def _table(first: list[Any], rest: Iterator[Any], options: ReadOptions) -> Table:
    if first and all(isinstance(record, list) for record in first):
        return Table(r if isinstance(r, list) else [r] for r in chain(first, rest))
    names = list(dict.fromkeys(name for record in first for name in _flat(record)))
    late = options.label_column
    if late and len(first) == SAMPLE_ROWS and not late.isdecimal():  # It may yet turn up.
        names += [late] * (name_key(late) not in map(name_key, names))
    return Table(_rows(chain(first, rest), names), names)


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
    if isinstance(record.get("annotations"), list) and "data" in record:  # From Label Studio.
        answers = (one for one in record["annotations"] if not one.get("was_cancelled"))
        values = (result.get("value", {}) for one in answers for result in one.get("result", ()))
        flat["label"] = sorted({choice for value in values for choice in value.get("choices", ())})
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
            yield from zip(*map(_cells, batch.columns), strict=True)

    return Table(rows(), file.schema_arrow.names)


def _cells(column: Any) -> list[Any]:
    """Python's dates and times cannot hold all of Arrow's, which then stay as Arrow prints them."""
    with suppress(ValueError, OverflowError, NotImplementedError):
        return list(column.to_pylist())
    printed = (column[n : n + 1].to_string(skip_new_lines=True)[1:-1] for n in range(len(column)))
    return [None if text == "null" else text for text in printed]
