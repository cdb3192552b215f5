"""Which frames of the host's call stack at a launch are the user's."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import takewhile

from ncutui.model.generated import is_inductor_file
from ncutui.model.libraries import any_of, library_of_file, portable
from ncutui.model.names import bare, short_name, without_signature
from ncutui.model.origins import USER, OriginRules, is_library_function
from ncutui.model.text import file_name, place

PYTHON, NATIVE = "Python", "native"


@dataclass(frozen=True)
class StackFrame:
    """A frame of the host. Without debug information, `file` is its module and `line` is 0."""

    language: str
    function: str
    file: str
    line: int
    module: str = ""

    @property
    def place(self) -> str:
        return place(self.file, self.line) if self.line else file_name(self.file)

    def __str__(self) -> str:
        return f"{short_name(self.function)} {self.place}".strip()


class _Owner(Enum):
    USER = auto()
    PACKAGE = auto()  # installed and not known, so perhaps the user's own program
    OTHER = auto()


# A cell of a notebook and a line at the prompt have no file either, but the user typed them.
_TYPED = r"<(ipython-input-|python-input-|stdin|console|cell)"
_GENERATED = r"""
    ^<.*> /__autograph_generated_file\w*\.py$ /torch_compile_cache/ /fx_generated_[^/]*$
    /_remote_module_\w+\.py$
"""
_STANDARD_LIBRARY = re.compile(r"/(?:lib(?:64)?/(?:python|pypy)\d[\d.]*t?|Lib)/(\w+)")
# The folders of installed packages, and of the models' code that a hub has downloaded.
_PACKAGE = re.compile(
    r"/(?:(?:site|dist)-packages(?:/[^/]+\.egg)?|transformers_modules|torch/hub)/([^/.]+)"
)
# These build, train or start a model, and so have frames in a stack though they have no kernels.
_FRAMEWORKS = r"""
    transformers diffusers timm peft trl accelerate sentence_transformers optimum einops opt_einsum
    (pytorch_)?lightning\w* ignite fastai composer fairscale megatron nemo monai kornia ultralytics
    torch_\w+ torch(ao|metrics|rec|text|tune|titan) functorch dgl keras tf_keras flax optax haiku
    equinox numpy scipy sklearn pandas dask distributed ray joblib hydra click typer fire absl tqdm
    wrapt decorator nvtx IPython ipykernel\w* traitlets tornado _?pytest pluggy debugpy _?pydev\w*
"""
# A framework that was built from source runs from its checkout, and a debugger from the editor's.
_CHECKOUTS = r"""
    /torch/(nn/(modules|parallel|functional\.py)|_(dynamo|inductor|functorch|tensor\.py|ops\.py))
    /torch/(autograd/(__init__|function|graph)\.py|optim/optimizer\.py|utils/_contextlib\.py)
    /triton/(runtime|compiler|backends)/ /jax/_src/ /debugpy/ /pydev/
"""
# The driver, the profiler, NVIDIA's libraries, frameworks, the interpreter and the system's own.
_OTHERS_MODULE = r"""
    (lib)?(cuda(rt)?|nvcuda|nvoptix|nvperf|nvidia|cublas(Lt)?|cudnn|cufftw?|curand|nccl)(64|[-._])
    lib(cusparse(Lt)?|cusolver(Mg)?|cutensor|cupti|npp[a-z]*|nvinfer|nvjpeg|nvshmem|nvomp)[-._]
    lib(torch|c10|tensorflow|onnxruntime|kokkos[a-z]*|acc(host|devaux|device|cuda))[-._]
    lib(c|pthread|stdc\+\+|gomp|i?omp5?|tbb|ffi)[-.] ld-linux (lib)?python[\d.]*(\.so.*|\.dll)?$
    libInterceptor libTreeLauncher (?i:kernel32|ntdll|ucrtbase)\.dll __triton_launcher
"""
# The stubs that nvcc writes around a launch, and what the linker adds around `main`.
_STUB = r"_*(wrapper__)?device_stub _start$ __libc_ _*(lib)?cu\w+_static_ _*(lib)?cudart"
# What calls these is outside NVIDIA's libraries, even where they are linked in statically.
_NVIDIA_CALL = r"_*(cuda|cu|optix|cublas|cudnn|cufft|curand|cusparse|cusolver|cutensor|nccl)[A-Z]"
# PyTorch's layers and optimisers. `module.py` only passes a call on to a layer.
_TORCH_LAYER = re.compile(r"/torch/(nn/modules/(?!module\.py)|optim/|nn/utils/)")
_INTERPRETER = re.compile(r"_?Py(Eval|Object)_")
_HOST_HEADERS = re.compile(r"/pybind11/|/optix_stubs\.h$|/tmpxft_[^/]*$|\.stub\.c$")
# Dynamo continues a function after a graph break under this name.
_RESUMED = re.compile(r"^(?:torch_dynamo_resume_in_)+(\w+?)(?:_at_\d+)+$")


@lru_cache(maxsize=4096)
def _owner(file: str, rules: OriginRules) -> _Owner:
    if chosen := rules.for_file(file):
        return _Owner.USER if chosen == USER else _Owner.OTHER
    path = portable(file)
    if re.match(_TYPED, path):
        return _Owner.USER
    if library_of_file(path) or is_inductor_file(path) or any_of(_GENERATED).search(path):
        return _Owner.OTHER
    if package := _package(path):
        return _Owner.OTHER if any_of(_FRAMEWORKS).fullmatch(package) else _Owner.PACKAGE
    module = _STANDARD_LIBRARY.search(path)
    is_standard = module and module[1] in sys.stdlib_module_names
    return _Owner.OTHER if is_standard or any_of(_CHECKOUTS).search(path) else _Owner.USER


def _package(file: str) -> str | None:
    return next(reversed(_PACKAGE.findall(portable(file))), None)


def _is_entry_script(frame: StackFrame, stack: Sequence[StackFrame]) -> bool:
    """Whether an installer wrote a frame's file to start a package, as it does `bin/torchrun`."""
    prefix, found, name = portable(frame.file).rpartition("/bin/")
    if not found or "/" in name or name.endswith(".py"):
        return False
    return any(portable(each.file).startswith(f"{prefix}/lib") for each in stack)


def _python_frames(stack: Sequence[StackFrame], rules: OriginRules) -> list[list[StackFrame]]:
    """Gives the user's own frames, and those of the installed package that may be their program."""
    frames = [
        replace(each, function=_RESUMED.sub(r"\1", each.function))
        for each in stack
        if each.language == PYTHON
        and (rules.for_file(each.file) or not _is_entry_script(each, stack))
    ]
    own = [each for each in frames if _owner(each.file, rules) is _Owner.USER]
    installed = [each for each in frames if _owner(each.file, rules) is _Owner.PACKAGE]
    # A program calls its libraries, so of several packages it is the outermost.
    return [
        own,
        [each for each in installed if _package(each.file) == _package(installed[-1].file)],
    ]


def _is_users_native(frame: StackFrame, rules: OriginRules) -> bool:
    function = without_signature(frame.function)
    if chosen := rules.for_file(frame.file) or rules.for_function(function):
        return chosen == USER
    if any_of(_STUB).match(function) or any_of(_OTHERS_MODULE).match(file_name(frame.module)):
        return False
    if frame.line:
        return not (library_of_file(frame.file) or _HOST_HEADERS.search(portable(frame.file)))
    is_others = is_library_function(function) or _owner(frame.module, rules) is _Owner.OTHER
    return bool(function) and not is_others


def _native_frames(
    stack: Sequence[StackFrame], kernel: str, rules: OriginRules
) -> list[StackFrame]:
    frames = [each for each in stack if each.language == NATIVE]
    calls = (
        at + 1
        for at, each in enumerate(frames)
        if not each.line and any_of(_NVIDIA_CALL).match(each.function)
    )
    inside = max(calls, default=0)
    own = [it for at, it in enumerate(frames) if (it.line or at >= inside)]
    own = [each for each in own if _is_users_native(each, rules)]
    # The host has a stub of the kernel's own name, which all of its launches pass through.
    is_stub = own and bare(without_signature(own[0].function)) == bare(kernel)
    return own[1:] if is_stub else own


def model_frame(stack: Sequence[StackFrame], caller: StackFrame) -> StackFrame | None:
    """Finds the installed code that says most about what the user's frame has called.

    One line can run a whole model. Its innermost `forward` then tells the layer.
    """
    python = (each for each in stack if each.language == caller.language == PYTHON)
    inner = list(takewhile(lambda it: (it.file, it.line) != (caller.file, caller.line), python))
    models = (
        each
        for each in inner
        if each.function == "forward" and _package(each.file) and not library_of_file(each.file)
    )
    layers = (each for each in inner if _TORCH_LAYER.search(portable(each.file)))
    return next(models, None) or next(layers, None)


def users_frames(
    stack: Sequence[StackFrame], kernel: str, rules: OriginRules
) -> tuple[StackFrame, ...]:
    """Picks the frames that are the user's, the innermost first. Those with a line are preferred.

    `stack` has the Python frames and the native ones, each from the innermost.
    """
    python, installed = _python_frames(stack, rules)
    native = _native_frames(stack, kernel, rules)
    with_lines = [each for each in native if each.line]
    # The interpreter calls the user's extension, and a program that embeds Python calls it.
    inner = set(takewhile(lambda each: not _INTERPRETER.match(each.function), stack))
    extension = [each for each in with_lines if each in inner]
    embedding = [each for each in with_lines if each not in inner]
    return tuple([*extension, *python, *embedding] or installed or native)
