"""The shorter forms of a kernel's or a function's name."""

import re
from functools import lru_cache

from ncutui.model.cpp_names import outer_pieces, scopes, without_abi_tags
from ncutui.model.cutlass import tile_shape
from ncutui.model.launchers import functor_of, is_launcher, lambda_name

INTERNAL_NAME = "NVIDIA internal"
OPTIX_LAUNCH = "optixLaunch"
# Current drivers name an OptiX launch after the call, and older ones after its program.
ANY_OPTIX_LAUNCH = f"{OPTIX_LAUNCH}|raygen__"
UNATTRIBUTED_NAME = "(no known function)"

_LONGEST_NAME, _LONGEST_ARGUMENTS = 72, 24
ELIDED_ARGUMENTS = "<…>"

_OPTIX_PROGRAM = re.compile(
    r"(__)?(raygen|closesthit|anyhit|intersection|miss|exception|(direct|continuation)_callable)__"
)
# Warp appends a hash of the kernel's signature, and which of its two passes this is.
_WARP_KERNEL = re.compile(r"(\w+?)(?:_[0-9a-f]{8})?_cuda_kernel_(?:forward|(backward))")


def is_optix_program(name: str) -> bool:
    """Whether a name has the prefix of an OptiX program. Some drivers drop its underscores."""
    return _OPTIX_PROGRAM.match(name) is not None


def without_signature(demangled: str) -> str:
    """Drop the signature: `void ns::f<int>(float*) const` becomes `ns::f<int>`."""
    pieces = outer_pieces(demangled)
    groups = [index for index, piece in enumerate(pieces) if piece.startswith("(")]
    if not groups or "::" in pieces[groups[-1] :]:
        return demangled
    pieces = pieces[: groups[-1]]
    # What stands before a space is a return type, or a qualifier of an enclosing function.
    for index in reversed(range(len(pieces) - 1)):
        if pieces[index] == " " and not (index and pieces[index - 1].startswith("(")):
            return "".join(pieces[index + 1 :])
    return "".join(pieces) or demangled


@lru_cache(maxsize=8192)
def unqualified(name: str) -> tuple[str, str]:
    """Drop the namespaces, and split off the arguments: `ns::f<int>` becomes `f` and `<int>`."""
    pieces = outer_pieces(without_abi_tags(name))
    while "::" in pieces[:-1]:
        pieces = pieces[pieces.index("::") + 1 :]
    if len(pieces) > 1 and pieces[-1].startswith("<"):
        return "".join(pieces[:-1]), pieces[-1]
    return "".join(pieces), ""


def bare(name: str) -> str:
    """A name without its namespaces and template arguments."""
    return unqualified(name)[0]


@lru_cache(maxsize=8192)
def short_name(name: str) -> str:
    """Shorten a kernel's or a function's name for people. Two can get the same short name.

    Namespaces, parameters and long template arguments go. A library's launcher is called after the
    lambda or functor that it runs, and a CUTLASS kernel also after its tile.
    """
    short = _shortened(name)
    if tile := tile_shape(name):
        short = f"{short.removesuffix(ELIDED_ARGUMENTS)} {tile}"
    if len(short) <= _LONGEST_NAME:
        return short
    tail = _LONGEST_NAME // 3
    return f"{short[: _LONGEST_NAME - tail - 1]}…{short[-tail:]}"


def _shortened(name: str) -> str:
    if warp := _WARP_KERNEL.fullmatch(name):
        return " ".join(filter(None, warp.groups()))
    parts = scopes(name) if re.search(r"::|[\w>][<(\[]", name) else []
    if not parts:
        return name
    if as_lambda := lambda_name(parts):
        return as_lambda
    last = parts[-1]
    if last.name.startswith("operator") and len(parts) > 1:
        return f"{parts[-2].name}::{last.name}"
    functor = functor_of(name)
    if functor and is_launcher(parts):
        return functor.name
    if functor and functor.is_users:
        # The library's algorithm is named too, since one lambda can serve a reduction, a scan or a
        # sort.
        lambda_first = f"{functor.name} in {last.name}"
        return lambda_first if functor.is_lambda else f"{last.name}<{functor.name}>"
    is_short = len(last.template) <= _LONGEST_ARGUMENTS
    return last.name + (last.template if is_short else ELIDED_ARGUMENTS)
