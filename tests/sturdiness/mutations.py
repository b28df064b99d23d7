"""Ways to damage a file that get past its outer syntax to the values within."""

import json
import math
import re
import struct
from collections import defaultdict

WHOLES = [0, 1, -1, 2, 3, 15, 16, 17, 127, 128, 255, 256, 65_535, 65_536]
WHOLES += [2**31 - 1, 2**32 - 1, 2**32, 2**40, 2**53, 2**63 - 1, -(2**63), 2**64 - 1, 10**30]
REALS = [0.0, -0.0, -1.0, 0.5, 1e-320, 1e-30, 1e30, -1e30, 3e38, 1e100, 1.7e308, -1.7e308]
NUMERALS = [*map(str, WHOLES + REALS), "nan", "inf", "-inf", "1e999", "0x10", "1_0", "9" * 400]
WORDS = ["", "*", ".", "..", "/", "\0", "é", "\u202e", "🙂" * 9, "\\", "{}", "x" * 70_000, "\n"]
FOREIGN = [b"", b"\0" * 4096, b"\xff" * 4096, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"<html>\n</html>"]
FOREIGN += [b"version https://git-lfs.github.com/spec/v1\n", b"{}", b"[]", b"null", b"a = 1\n"]


def cut_or_foreign(rng, data, others):
    """The file cut short, or another in its place."""
    match rng.randrange(4):
        case 0:
            return rng.choice(FOREIGN)
        case 1:
            return rng.choice(others)
    return data[: rng.randrange(len(data))]


def mutate(rng, data):
    """The file with one thing wrong."""
    chance = rng.random()
    if chance < 0.15 or not data:
        return _bytes(rng, data)
    if tensors := _read_tensors(data):
        return _tensors(rng, *tensors)
    text = data.decode(errors="replace")
    values = _json_lines(text)
    if values is None or chance < 0.25:
        return _text(rng, text).encode(errors="replace")
    at = rng.randrange(len(values))
    values[at] = _tree(rng, values[at])
    return "\n".join(map(json.dumps, values)).encode()


def _bytes(rng, data):
    start = rng.randrange(len(data) + 1)
    end = min(len(data), start + rng.choice([1, 1, 4, 64, 4096]))
    span = data[start:end]
    flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in span[:1]) + span[1:]
    nested = rng.choice([b"[", b"(", b"gained(", b'{"a":', b"{a="]) * rng.choice([200, 20_000])
    middle = rng.choice([flipped, flipped, b"", span * 2, bytes(len(span)), nested])
    return data[:start] + middle + data[end:]


def _text(rng, text):
    words, lines = re.findall(r"[A-Za-z_]+", text) or [""], text.splitlines(keepends=True)
    pattern, replace = rng.choice(
        [
            (r"-?\b\d[\d_.]*", lambda _: rng.choice(NUMERALS)),
            (r"-?\b\d[\d_.]*", lambda _: rng.choice(NUMERALS)),
            (r"[A-Za-z_]+", lambda _: rng.choice(words)),
            (r'"[^"\n]*"', lambda _: f'"{rng.choice(WORDS + words)}"'),
            (r"\[[^][]*\]", lambda it: rng.choice(["[]", f"[{', '.join([it[1:-1]] * 300)}]"])),
            (r"\S+", lambda _: rng.choice(WORDS)),
            (r".*\n", lambda it: rng.choice(["", it * 2, it * 300, it + rng.choice(lines)])),
        ]
    )
    if not (found := list(re.finditer(pattern, text))):
        return text + rng.choice(WORDS)
    match = rng.choice(found)
    return text[: match.start()] + replace(match[0]) + text[match.end() :]


def _json_lines(text):
    for parts in [text], text.splitlines():
        try:
            values = [json.loads(part) for part in parts]
        except (ValueError, RecursionError):
            continue
        if values and all(isinstance(value, dict | list) for value in values):
            return values
    return None


def _tree(rng, root):
    """Changes one value. Each field is as likely as the next, however long its lists are."""
    top, fields = [root], defaultdict(list)

    def visit(parent, path):
        for key, value in parent.items() if isinstance(parent, dict) else enumerate(parent):
            field = (*path, key if isinstance(key, str) else len(parent) <= 3 and key)
            weight = 20 if isinstance(value, str) and value.startswith("{") else 1
            for copy in range(weight):
                fields[field, copy].append((parent, key))
            if isinstance(value, dict | list):
                visit(value, field)

    visit(top, ())
    places = list(fields.values())
    parent, key = rng.choice(rng.choice(places))
    if parent is not top and rng.random() < 0.05:
        del parent[key]
    else:
        peers = [it[at] for group in places for it, at in group if isinstance(it[at], str)]
        parent[key] = _value(rng, parent[key], peers)
    return top[0]


def _value(rng, value, texts):
    if isinstance(value, str) and value.startswith("{"):
        return mutate(rng, value.encode()).decode(errors="replace")
    if value is None or rng.random() < 0.1:
        return rng.choice([None, True, [], {}, "", 0, 1, 200, 0.5, [0], math.nan, *texts[:9]])
    match value:
        case bool():
            return not value
        case int():
            return rng.choice([*WHOLES, value - 1, value + 1, 2 * value, -value])
        case float():
            return rng.choice([*REALS, None, -value, 2 * value])
        case str():
            return rng.choice([rng.choice(WORDS), rng.choice(texts), _text(rng, value)])
        case list():
            return rng.choice([[], value[1:], value[:-1], value[::-1], value * 2, value[:1] * 300])
    return dict(rng.sample(list(value.items()), len(value) // 2))


def _read_tensors(data):
    """A safetensors file's header, and the bytes of each tensor."""
    start = 8 + int.from_bytes(data[:8], "little")
    try:
        header = json.loads(data[8:start])
        offsets = {name: it["data_offsets"] for name, it in header.items() if "dtype" in it}
        return header, {name: data[start:][first:last] for name, (first, last) in offsets.items()}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None


def _tensors(rng, header, contents):
    name = rng.choice([*contents, None])
    entry, chance = header.get(name), rng.random()
    if "__metadata__" in header and chance < 0.5:
        header["__metadata__"] = _tree(rng, header["__metadata__"])
    elif entry is None or not contents[name]:
        return _write_tensors(_tree(rng, header), b"".join(contents.values()))
    elif entry["dtype"] == "U8":
        contents[name] = mutate(rng, contents[name])
        entry["shape"] = [len(contents[name])]
    elif rng.random() < 0.3:
        rows, row = entry["shape"][0], len(contents[name]) // entry["shape"][0]
        entry["shape"][0] = rng.choice([0, rows - 1, rows + 1, 2 * rows])
        contents[name] = (contents[name] * 2)[: row * entry["shape"][0]]
    else:
        code = {"F32": "<f", "F64": "<d", "U32": "<I"}[entry["dtype"]]
        values = [0, 2**32 - 1] if code == "<I" else [math.nan, math.inf, 3e38, -3e38, 1e9, -1, 0]
        word = struct.pack(code, rng.choice(values))
        count = len(contents[name]) // len(word)
        first, many = rng.choice([(rng.randrange(count), 1), (0, count)])
        old = contents[name]
        contents[name] = old[: first * len(word)] + word * many + old[(first + many) * len(word) :]
    end = 0
    for name, content in contents.items():
        header[name]["data_offsets"] = [end, end := end + len(content)]
    return _write_tensors(header, b"".join(contents.values()))


def _write_tensors(header, body):
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + body
