"""Plays CUDA and NVTX to the tracer. The offsets are from the headers of CUDA 11 to 13."""

import ctypes
import os
import struct
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_uint, c_uint64, c_void_p

LIBC = ctypes.CDLL(None)
LIBC.strdup.restype = c_void_p
TRACER = ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"])
SLOTS = {module: (c_void_p * 16)() for module in (1, 5)}
TABLES = {
    module: (c_void_p * 16)(*range(ctypes.addressof(slots), ctypes.addressof(slots) + 128, 8))
    for module, slots in SLOTS.items()
}


@CFUNCTYPE(c_int, c_int, POINTER(c_void_p), POINTER(c_uint))
def functions_of(module, table, count):
    table[0], count[0] = ctypes.addressof(TABLES[module]), 16
    return 1


def nvtx(module, number, *arguments):
    return CFUNCTYPE(c_uint64, *map(type, arguments))(SLOTS[module][number])(*arguments)


def record(kind, *fields):
    data = bytearray(256)
    for offset, form, *values in [(0, "I", kind), *fields]:
        struct.pack_into(f"<{form}", data, offset, *values)
    return bytes(data)


def attributes(kind, text):
    return c_char_p(record(0, (32, "i", kind), (40, "Q", text)))


callbacks = (c_void_p * 2)(16, ctypes.cast(functions_of, c_void_p))
TRACER.InitializeInjectionNvtx2(CFUNCTYPE(c_void_p, c_uint)(lambda _: ctypes.addressof(callbacks)))
nvtx(1, 9, c_char_p(b"before\tCUDA"))
if os.fork() == 0:
    TRACER.InitializeInjection()
    LIBC.exit(0)
os.wait()
TRACER.InitializeInjection()
domain = c_void_p(nvtx(5, 12, c_char_p(b"library")))
nvtx(5, 4, domain, attributes(3, nvtx(5, 10, domain, c_char_p(b"registered"))))
nvtx(1, 11)
nvtx(1, 7, c_uint64(nvtx(1, 6, ctypes.c_wchar_p("wide"))))
nvtx(5, 5, domain)
if os.fork() == 0:
    nvtx(1, 9, c_char_p(b"in a forked child"))
    LIBC.exit(0)
os.wait()

add = ctypes.CDLL(os.environ["NCUTUI_CUPTI"]).add
add(record(8, (44, "I", 132), (104, "3I", 9, 0, 3), (136, "Q", LIBC.strdup(b"NVIDIA H200"))))
shape = (52, "8I", 10, 20, 30, 32, 4, 2, 100, 28)
kernel = (6, "H", 40), (16, "2Q", 5000, 7000), (40, "3I", 3, 1, 7), shape, (92, "I", 55)
add(record(10, *kernel, (104, "Q", LIBC.strdup(b"_Z4blurPf"))))
add(record(10, (104, "Q", LIBC.strdup(b"never_ended"))))
add(record(1, (4, "3B", 1, 1, 3), (8, "3Q", 4096, 1000, 2000), (32, "4I", 3, 1, 7, 54)))
add(record(5, (4, "I", 211), (8, "2Q", 3000, 4000), (24, "3I", 1, 99, 55)))
add(record(5, (4, "I", 17), (8, "2Q", 2500, 2600), (24, "3I", 1, 99, 53)))
