import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncutui.ui.widgets.graphics import stacked_bar
from ncutui.ui.widgets.highlight import sass_spans, source_spans
from ncutui.ui.widgets.note import wrap
from ncutui.ui.widgets.spans import fit, joined, whole_parts, width_of

_SPANS = st.lists(st.tuples(st.text("ab 漢"), st.just("")), min_size=1)


def plain(spans):
    return "".join(text for text, _ in spans)


@given(_SPANS, st.integers(0, 30), st.booleans())
def test_a_cell_has_exactly_its_width(spans, width, right):
    assert width_of(fit(spans, width, right)) == width


@given(_SPANS, st.integers(4, 30))
def test_wrapping_loses_only_blanks(spans, width):
    lines = wrap(spans, width)
    assert all(width_of(line) <= width for line in lines)
    assert "".join(map(plain, lines)).replace(" ", "") == plain(spans).replace(" ", "")


@given(st.lists(st.text("ab", min_size=1), min_size=1), st.integers(0, 30))
def test_a_line_loses_whole_parts_and_no_more_than_it_must(parts, width):
    kept = plain(whole_parts(joined([(part, "")] for part in parts), width)).split()
    assert kept == parts[: len(kept)] and (len(kept) == 1 or len("  ".join(kept)) <= width)
    assert kept == parts or len("  ".join(parts[: len(kept) + 1])) > width


@given(st.lists(st.tuples(st.integers(0, 100), st.just(""))), st.integers(1, 500))
def test_a_bar_fits_and_shows_any_sample(parts, full):
    assert bool(sum(size for size, _ in parts)) <= width_of(stacked_bar(parts, full, 10)) <= 10


@given(
    st.lists(st.text('/*"\\#x (!', max_size=8), min_size=1, max_size=8),
    st.sampled_from(["a.cu", "a.py", "a.f90", "a.jl"]),
)
def test_colouring_keeps_every_line_as_it_is(lines, path):
    assert [plain(spans) for spans in source_spans(path, lines)] == lines


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.cu", "__global__"),
        ("a.cpp", "for"),
        ("a.py", "def"),
        ("a.F90", "do"),
        ("a.jl", "function"),
    ],
)
def test_keywords_of_each_language(path, text):
    assert next(source_spans(path, [f"{text} f"]))[0][1] == "keyword"


def test_sass_colours():
    roles = dict(sass_spans("@!P0 LDG.E.64 R4, [R2.64+0x10]"))
    assert [roles[word] for word in ("@!P0", "LDG", "R4", "0x10")] == [
        "keyword",
        "function",
        "type",
        "literal",
    ]
