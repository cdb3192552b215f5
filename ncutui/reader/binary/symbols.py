"""Turning symbols back into the names that people wrote."""

import re
from functools import lru_cache

import pycxxfilt

from ncutui.model.names import is_optix_program, without_signature
from ncutui.model.text import visible

_OPTIX_SUFFIX = re.compile(r"(_ptID)?(_0x[0-9a-f]{6,})(_ss_\d+)?$|(_ptID|_ss_\d+)$")
_LINKAGE_NAMESPACE = re.compile(r"\b_INTERNAL_\w+::|\(anonymous namespace\)::|\b_GLOBAL__N_\w+::")


def is_optix_symbol(symbol: str) -> bool:
    """Whether a symbol is an OptiX program's.

    Without the leading underscores it also needs the driver's suffix, since a user's function can
    be called `miss__x`.
    """
    return is_optix_program(symbol) and bool(symbol[0] == "_" or _OPTIX_SUFFIX.search(symbol))


def resumes_after_trace(symbol: str) -> bool:
    """Whether this is a later part of a program.

    OptiX splits it at each trace call, from `_ss_0`.
    """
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
