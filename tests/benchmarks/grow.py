"""A larger report, made by repeating the blocks that hold results."""

import struct

from ncutui.reader.format import container, schema


def grow(source, target, times):
    data = source.read_bytes()
    at, repeats = len(container.MAGIC), []
    at += 4 + struct.unpack_from("<I", data, at)[0]
    while at < len(data):
        start = at + 4 + struct.unpack_from("<I", data, at)[0]
        header = schema.parse("BlockHeader", data[at + 4 : start])
        at = start + header.payload_size
        if any(getattr(header, count) for count, _ in schema.RESULT_KINDS.values()):
            header.ClearField("strings")
            encoded = header.SerializeToString()
            repeats += [struct.pack("<I", len(encoded)), encoded, data[start:at]]
    with target.open("wb") as file:
        file.writelines([data, *repeats * (times - 1)])
    return target
