"""Symbol names to the names that people wrote."""

import re
from functools import lru_cache

import pycxxfilt

from ncutui.model.names import is_optix_program, without_signature
from ncutui.model.text import visible

_OPTIX_SUFFIX = re.compile(r"(_ptID)?(_0x[0-9a-f]{6,})(_ss_\d+)?$|(_ptID|_ss_\d+)$")
_LINKAGE_NAMESPACE = re.compile(r"\b_INTERNAL_\w+::|\(anonymous namespace\)::|\b_GLOBAL__N_\w+::")


def is_optix_symbol(symbol: str) -> bool:
    """Without its underscores, only the driver's suffix tells a program from a user's `miss__x`."""
    return is_optix_program(symbol) and bool(symbol[0] == "_" or _OPTIX_SUFFIX.search(symbol))


def resumes_after_trace(symbol: str) -> bool:
    """OptiX splits a program at each trace call, and numbers the parts from 0."""
    return re.search(r"_ss_[1-9]\d*$", symbol) is not None and is_optix_program(symbol)


@lru_cache(maxsize=8192)
def signature(symbol: str, optix: bool = False) -> str:
    """The demangled name with its parameters, less what the compiler added."""
    # `$kernel$callee` is a function inside a kernel's section; `name$12` is a numbered copy.
    pieces = [piece for piece in symbol.split("$") if piece and not piece.isdigit()]
    name = pieces[-1] if symbol.startswith("$") and pieces else re.sub(r"\$\d+$", "", symbol)
    if optix:
        name = _OPTIX_SUFFIX.sub("", name)
        if is_optix_program(name):
            name = "__" + name.removeprefix("__")
    if name.startswith("_Z"):
        try:
            name = visible(pycxxfilt.demangle(name) or name)
        except ValueError:
            return name
    return _LINKAGE_NAMESPACE.sub("", name)


@lru_cache(maxsize=8192)
def readable(symbol: str, optix: bool = False) -> str:
    return without_signature(signature(symbol, optix))
