"""Small reports made from the documented field numbers, without the product's own schema."""

import struct

STALL = "smsp__pcsamp_warps_issue_stalled_"


def varint(number):
    out = bytearray()
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number])


def field(number, value):
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def framed(message):
    return struct.pack("<I", len(message)) + message


def _value(value):
    return b"" if value is None else field({str: 1, float: 3, int: 5}[type(value)], value)


def module(reference=1, functions=None, binary=b"", protected=False, files=None):
    relocations = [
        field(1, field(1, name) + field(2, at)) for name, at in (functions or {}).items()
    ]
    texts = [field(1, field(1, name) + field(2, text)) for name, text in (files or {}).items()]
    return (
        field(1, reference)
        + (field(4, binary) if binary else b"")
        + field(7, int(protected))
        + field(8, b"".join(texts))
        + field(9, b"".join(relocations))
    )


def nvtx(*ranges):
    """A kernel's field for the ranges that its thread has pushed."""
    pushed = b"".join(field(3, field(1, name) + field(3, 0)) for name in ranges)
    return field(21, field(2, field(1, 0) + field(2, field(1, 0) + pushed)) + field(4, 0))


def stack(number, *frames):
    """A kernel's field for a call stack. ncu_report requires each frame's address."""
    encoded = (
        field(
            1, field(1, module) + field(2, 0) + field(3, file) + field(4, function) + field(5, line)
        )
        for module, file, function, line in frames
    )
    return field(number, b"".join(encoded))


class Builder:
    def __init__(self, version=7):
        self.data = b"NVR\0" + framed(field(1, version))
        self._names = 0
        self._unwritten = []
        self._process = b""

    def block(self, counts, messages, strings=()):
        payload = b"".join(map(framed, messages))
        table = field(4, b"".join(field(1, name) for name in strings))
        self.data += framed(counts + self._process + table + field(5, len(payload))) + payload
        return self

    def module(self, **parts):
        return self.block(field(1, 1), [module(**parts)])

    def kernel(
        self,
        name,
        metrics=(),
        stalls=None,
        starts=(),
        duration=1000.0,
        reference=1,
        named=True,
        fields=b"",
    ):
        """`metrics` are pairs, and a dict as a value is a metric with instances.

        Unless `named`, the metrics' names are left to the block of the next kernel.
        """
        metrics = [
            *([("gpu__time_duration.sum", duration)] if duration is not None else []),
            ("launch__function_pcs", dict(enumerate(starts))),
            *((STALL + reason, counts) for reason, counts in (stalls or {}).items()),
            *(metrics.items() if isinstance(metrics, dict) else metrics),
        ]
        size = field(1, 1) + field(2, 1) + field(3, 1)
        message = field(5, name) + field(6, name) + field(10, size) + field(11, size)
        for number, (_, value) in enumerate(metrics, self._names):
            body = field(1, number)
            if isinstance(value, dict):
                for key, count in value.items():
                    body += field(3, field(1, _value(key)) + field(2, _value(count)))
            else:
                body += field(2, _value(value))
            message += field(13, body)
        self._names += len(metrics)
        message += field(15, field(1, reference))
        self._unwritten += [name for name, _ in metrics]
        self.block(field(2, 1), [message + fields], self._unwritten if named else ())
        if named:
            self._unwritten = []
        return self

    def versions(self, by_provider):
        entries = (field(8, field(1, name) + field(2, text)) for name, text in by_provider.items())
        return self.block(field(3, b"".join(entries)), [])

    def process(
        self, pid, command="ncu ./app", program="./app", host="node", started=1_700_000_000
    ):
        """A process and its session, for the kernels that come next."""
        session = field(2, started) + field(4, field(5, host)) + field(9, field(1, program))
        self._process = field(6, field(1, pid) + field(3, "app"))
        return self.block(field(3, session + field(11, command)), [])

    def save(self, path):
        path.write_bytes(self.data)
        return path


def older_optix(path):
    """A launch recorded as a kernel named after its raygen program, beside an internal kernel."""
    raygen = "__raygen__rg_0x5a1b2c3d4e5f6071_ss_0"
    functions = {
        raygen: 0x10000,
        "__raygen__rg_0x5a1b2c3d4e5f6071_ss_1": 0x11000,
        "__closesthit__ch_ptID_0x5a1b2c3d4e5f6071_ss_0": 0x12000,
        "withheld": 0x13000,
    }
    exposed = list(functions.values())[:3]
    return (
        Builder()
        .module(functions=dict(list(functions.items())[:2]), binary=b"opaque", protected=True)
        .module(
            reference=2, functions=dict(list(functions.items())[2:]), binary=b"x", protected=True
        )
        .kernel("NVIDIA internal", stalls={"wait": {0x13000: 70}}, starts=[0x13000], duration=9e6)
        .kernel(
            raygen,
            {"inst_executed": {at + offset: 1 for at in exposed for offset in (0, 16)}},
            stalls={"misc": {0x10010: 10, 0x11000: 5, 0x12010: 25, 0x12800: 20, 0x13040: 40}},
            starts=exposed,
            duration=2e6,
        )
        .save(path)
    )
