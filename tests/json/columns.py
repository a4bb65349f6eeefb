"""pyarrow reads exported columns, and finds in them what Python's own parser does."""

import ctypes
import json
import random
import sys

import pyarrow

library = ctypes.CDLL(sys.argv[1])
generator = random.Random(1)
KINDS = {
    "i": (pyarrow.int64(), lambda: generator.randrange(-(2**63), 2**63)),
    "d": (pyarrow.float64(), lambda: generator.uniform(-1e9, 1e9)),
    "b": (pyarrow.bool_(), lambda: generator.random() < 0.5),
    "s": (pyarrow.large_string(), lambda: 'é"\n😀x'[: generator.randrange(6)]),
}


def make(leaf, depth):
    if generator.random() < 0.2:
        return None
    if depth == 0:
        return leaf()
    return [make(leaf, depth - 1) for _ in range(generator.randrange(5))]


def extract(document, pointer, kind):
    schema, array = ctypes.create_string_buffer(256), ctypes.create_string_buffer(256)
    text = json.dumps(document).encode()
    library.export_column(text, pointer.encode(), ord(kind), schema, array)
    return pyarrow.Array._import_from_c(ctypes.addressof(array), ctypes.addressof(schema))


for kind, (arrow_type, leaf) in KINDS.items():
    for depth in range(3):
        for count in (0, 1, 700):
            rows = [make(leaf, depth) for _ in range(count)]
            members = [{"w": 1} if row is None else {"w": [2], "v": row} for row in rows]
            column = extract({"rows": members}, "/rows/*/v" + "/*" * depth, kind)
            column.validate(full=True)
            assert column.type == arrow_type, (column.type, arrow_type)
            assert column.to_pylist() == rows, (kind, depth, count)
        arrow_type = pyarrow.large_list(arrow_type)
