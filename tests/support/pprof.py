"""Reading a pprof file by the field numbers of pprof's profile.proto, without our own schema."""

import gzip
import io
from collections import defaultdict

SAMPLE_TYPE, SAMPLE, LOCATION, FUNCTION, STRING_TABLE, DEFAULT_SAMPLE_TYPE = 1, 2, 4, 5, 6, 14


def _varint(stream):
    number = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        number, shift = number | (byte & 0x7F) << shift, shift + 7
    return number | byte << shift


def _fields(data):
    fields, stream = defaultdict(list), io.BytesIO(data)
    while stream.tell() < len(data):
        tag, value = _varint(stream), _varint(stream)
        fields[tag >> 3].append(stream.read(value) if tag & 7 == 2 else value)
    return fields


def _packed(data):
    stream = io.BytesIO(data)
    return [_varint(stream) for _ in iter(lambda: stream.tell() < len(data), False)]


def _number(fields, number):
    return fields[number][0] if fields[number] else 0


def read_pprof(path):
    """The default sample type, and for each sample its frames from the leaf up, counts and labels.

    A frame is a function, a file and a line.
    """
    profile = _fields(gzip.decompress(path.read_bytes()))
    strings = [each.decode() for each in profile[STRING_TABLE]]
    assert strings[0] == ""

    def texts(message, *numbers):
        return tuple(strings[_number(_fields(message), number)] for number in numbers)

    # ValueType has type = 1 and unit = 2. Function has id = 1, name = 2 and filename = 4.
    types, units = zip(*(texts(each, 1, 2) for each in profile[SAMPLE_TYPE]), strict=True)
    assert set(units) == {"count"}
    functions = {_number(_fields(each), 1): texts(each, 2, 4) for each in profile[FUNCTION]}
    # Location has id = 1 and line = 4. Line has function_id = 1 and line = 2.
    frames = {}
    for location in map(_fields, profile[LOCATION]):
        (line,) = map(_fields, location[4])
        frames[_number(location, 1)] = (*functions[_number(line, 1)], _number(line, 2))
    # Sample has location_id = 1, value = 2 and label = 3. Label has key = 1 and str = 2.
    samples = [
        (
            [frames[each] for each in _packed(sample[1][0])],
            dict(zip(types, _packed(sample[2][0]), strict=True)),
            dict(texts(label, 1, 2) for label in sample[3]),
        )
        for sample in map(_fields, profile[SAMPLE])
    ]
    return strings[_number(profile, DEFAULT_SAMPLE_TYPE)], samples
