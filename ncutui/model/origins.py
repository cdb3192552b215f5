"""Whose code a function or a file is."""

import fnmatch
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Final

from ncutui.model.names import bare
from ncutui.model.text import file_name

USER: Final = "user"
LIBRARY: Final = "library"
INTERNAL: Final = "internal"
UNATTRIBUTED: Final = "unattributed"

ORIGIN_LABELS: Final = {
    USER: "your code",
    LIBRARY: "library",
    INTERNAL: "NVIDIA internal",
    UNATTRIBUTED: "unattributed",
}

_LIBRARY_FUNCTIONS = """
    __internal_* __cuda_* __pgi_* __nv_[!s]* __*_as_* __*Atomic* __shfl* __syncthreads*
    std::* cuda::* cub::* thrust::* cooperative_groups::* cutlass::* cute::* nvcuda::*
    cublas* cudnn* cusparse* cusolver* cufft* curand* cutensor* nccl* nvjet_* gemvx::*
    gemv2[NT]_kernel* gemmk1_kernel* splitKreduce_kernel* regular_fft* vector_fft*
    sm[0-9]*_xmma_* maxwell_*gemm_* volta_*gemm_* turing_*gemm_* ampere_*gemm_*
    maxwell_*cudnn_* volta_*cudnn_* turing_*cudnn_* ampere_*cudnn_*
    at::* at_cuda_detail::* c10::* pytorch_flash::* fmha_cutlass*
"""

# Matched against the lower-cased path with forward slashes.
_LIBRARY_FILES = """
    /usr/include/* /usr/lib/* /usr/local/cuda*/* /opt/cuda*/* */cuda-[0-9]*/include/*
    */cuda/[0-9]*/include/* */targets/*-linux/include/* */hpc_sdk/* */include/crt/*
    */nvidia?gpu?computing?toolkit/* */microsoft?visual?studio/* */include/c++/*
    */include/cub/* */include/thrust/* */include/cuda/std/* */include/cccl/*
    */include/cutlass/* */include/cute/* */optix.h */optix_*.h
    */sm_[0-9][0-9]_*.h* */device_*functions.h* */cuda_[fb][pf][0-9]*.h* */curand_*.h
    */site-packages/* */dist-packages/* */.julia/packages/* */share/julia/*
"""


@cache
def _any_of(globs: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs.split())))


def _portable(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def is_library_function(name: str) -> bool:
    return _any_of(_LIBRARY_FUNCTIONS).match(name) is not None


def is_library_file(path: str) -> bool:
    return _any_of(_LIBRARY_FILES).match("/" + _portable(path).lower().lstrip("/")) is not None


@dataclass(frozen=True)
class OriginRules:
    """The user's own patterns, which win over the defaults. The first match decides."""

    patterns: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, user: Iterable[str] = (), library: Iterable[str] = ()) -> "OriginRules":
        return cls((*((glob, USER) for glob in user), *((glob, LIBRARY) for glob in library)))

    def over(self, weaker: "OriginRules") -> "OriginRules":
        return OriginRules(self.patterns + weaker.patterns)

    def for_function(self, name: str) -> str | None:
        return self._match(name, bare(name)) if self.patterns else None

    def for_file(self, path: str) -> str | None:
        return self._match(path, _portable(path), file_name(path))

    def function_is_library(self, name: str) -> bool:
        chosen = self.for_function(name)
        return chosen == LIBRARY if chosen else is_library_function(name)

    def file_is_library(self, path: str) -> bool:
        chosen = self.for_file(path)
        return chosen == LIBRARY if chosen else is_library_file(path)

    def _match(self, *spellings: str) -> str | None:
        for glob, origin in self.patterns:
            if any(fnmatch.fnmatchcase(spelling, glob) for spelling in spellings):
                return origin
        return None
