import math
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncutui.model import units
from ncutui.model.names import unqualified, without_signature
from ncutui.model.origins import OriginRules, is_library_file, is_library_function
from ncutui.model.text import decode, visible


@given(st.text(st.characters(max_codepoint=0x2100)))
def test_visible_text_has_nothing_that_acts_on_a_terminal(text):
    for character in visible(text):
        assert unicodedata.category(character) not in ("Cc", "Cs", "Zl", "Zp")
        assert unicodedata.bidirectional(character) not in ("RLO", "LRO", "RLI", "LRI", "PDF")


def test_controls_are_shown_and_not_dropped():
    assert decode(b"a\x1b[31m\tb\xe2\x80\xae\xff") == "a␛[31m  b<U+202E>\ufffd"


@pytest.mark.parametrize(
    ("demangled", "name"),
    [
        ("gather(float const*, unsigned int)", "gather"),
        ("void ns::f<float, 4>(float*)", "ns::f<float, 4>"),
        ("unsigned int* g<a<b>>(void (*)(int))", "g<a<b>>"),
        ("vec::operator()(int) const", "vec::operator()"),
        ("operator<<(a&, int)", "operator<<"),
        ("vec::operator float() const", "vec::operator float"),
        (
            "f(int) const::'lambda'(int)::operator()(int) const",
            "f(int) const::'lambda'(int)::operator()",
        ),
        ("plain_c_name", "plain_c_name"),
    ],
)
def test_signatures_are_removed(demangled, name):
    assert without_signature(demangled) == name


def test_qualifiers_inside_template_arguments_stay():
    assert unqualified("a::b<c::d>::e<f::g>") == ("e", "<f::g>")


@pytest.mark.parametrize(
    "path",
    [
        "/usr/local/cuda/bin/../targets/x86_64-linux/include/cuda_fp16.hpp",
        "/opt/cuda-13.0/include/sm_30_intrinsics.hpp",
        "/home/me/sdk/include/internal/optix_device_impl.h",
        "optix_device.h",
        r"c:\program files\nvidia gpu computing toolkit\cuda\v11.0\include\curand_kernel.h",
        "/home/me/.venv/lib/python3.12/site-packages/triton/language/standard.py",
    ],
)
def test_library_files(path):
    assert is_library_file(path)


@pytest.mark.parametrize(
    "path", ["/home/me/cuda-project/include/math.cuh", "/home/me/optix/pathtracer.cu", "main.cu"]
)
def test_user_files(path):
    assert not is_library_file(path)


def test_library_functions():
    for name in ("__internal_accurate_pow", "cub::DeviceScanKernel<int>", "at::native::fill"):
        assert is_library_function(name)
    for name in ("__raygen__render", "cubic", "attention", "mylib::std::sort"):
        assert not is_library_function(name)


def test_stronger_rules_come_first():
    rules = OriginRules.of(library=["*.cuh"]).over(OriginRules.of(user=["rt.cuh", "*.h"]))
    assert [rules.for_file(path) for path in ("/a/rt.cuh", "/a/b.h", "c.cu")] == [
        "library",
        "user",
        None,
    ]


def test_units():
    durations = (9_864_384, 755_712, 999_700, 12, None, math.nan)
    assert list(map(units.duration, durations)) == [
        "9.86 ms",
        "756 us",
        "1.00 ms",
        "12 ns",
        "",
        "NaN",
    ]
    assert units.quantity(1_345_995_478_522.98, "byte/s") == "1.35 TB/s"
    assert units.quantity(math.nan, "%") == "NaN"
    assert (units.share(1, 10_000), units.share(None, 5), units.change(-68.9)) == (
        "<0.1%",
        "",
        "-68.9%",
    )
