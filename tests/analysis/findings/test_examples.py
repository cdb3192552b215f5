"""The list of remedies, and their examples against the kernels and timings that they come from."""

import ast
import csv
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import pytest

from ncutui.analysis.findings import remedies, rules
from ncutui.analysis.findings.advice.wording import Advice, Dialect
from ncutui.analysis.findings.examples.example import example_for, examples_in
from ncutui.analysis.findings.finding import Finding
from ncutui.analysis.findings.registry import RULES
from ncutui.analysis.findings.remedies.registry import REMEDIES
from ncutui.analysis.findings.remedies.remedy import Remedy
from ncutui.analysis.hardware.launch import Resource
from tests.support.reports import SAMPLES, sample

# Scripts read these names, so they never change.
CONTRACT = {
    "remap_threads", "warp_per_item", "sort_work", "wide_access", "more_per_thread", "more_threads",
    "block_shape", "shared_tile", "register_tile", "constant_bounds", "load_ahead",
    "keep_in_registers", "array_to_shared", "branch_free", "combine_atomics", "cheaper_math",
    "direct_calls",
}  # fmt: skip
EXAMPLES = [it for dialect in Dialect for it in examples_in(dialect) if it.dialect is dialect]
TIMED = [it for it in EXAMPLES if it.dialect in (Dialect.CUDA, Dialect.OPTIX)]
# Some sources hold both versions of a kernel, and one of these flags chooses between them.
FLAG = r"\b(?:FIXED|fixed|SWIZZLED|LONGEST_FIRST)\b"
OPERAND = r"(?:[^()\[\],;:]|\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\])+"


def declared(kind):
    modules = pkgutil.iter_modules(remedies.__path__, f"{remedies.__name__}.")
    values = (it for module in modules for it in vars(import_module(module.name)).values())
    return {it for it in values if isinstance(it, kind)}


def label(example):
    return f"{example.dialect}-{example.remedy}"


def test_every_remedy_is_listed_once():
    names = [remedy.name for remedy in REMEDIES]
    assert set(REMEDIES) == declared(Remedy)
    assert len(names) == len(set(names))
    assert set(names) >= CONTRACT


def test_every_remedy_of_the_contract_has_a_timed_example():
    assert {example.remedy for example in TIMED} >= CONTRACT


def test_examples_are_short_and_only_those_in_cuda_are_timed():
    for it in EXAMPLES:
        before, after = it.before.splitlines(), it.after.splitlines()
        assert 1 <= len(before) <= 6 and 1 <= len(after) <= 8, label(it)
        assert max(map(len, before + after)) <= 72, label(it)
        assert ("not timed" in it.caption) == (it not in TIMED), label(it)


def test_examples_wait_for_remedies_causes_and_advice_that_exist():
    in_rules = "".join(path.read_text() for path in Path(*rules.__path__).rglob("*.py"))
    forms = {"", *Resource, *re.findall(r'"(\w+)"', in_rules)}
    kinds, advice = {rule.kind for rule in RULES}, declared(Advice)
    for it in EXAMPLES:
        assert it.remedy in {remedy.name for remedy in REMEDIES}
        for kind, _, form in (cause.partition(".") for cause in it.causes):
            assert kind in kinds and form in forms, label(it)
        wordings = (text for each in advice for text in (each.general, getattr(each, it.dialect)))
        assert any(it.says in text for text in wordings if text), label(it)


def as_built(text, edited):
    """Resolves the flag in a source that holds both versions."""
    branch, other = (r"\1", r"\2") if edited else (r"\2", r"\1")
    for test, kept in (("FIXED", branch), ("!FIXED", other)):
        text = re.sub(rf"(?s)#if {test}\n(.*?)(?:#else\n(.*?))?#endif", kept, text)
    text = re.sub(rf"if \({'!' if edited else ''}{FLAG}(\)| &&).*", "", text)
    choice = rf"{FLAG} \? ({OPERAND}) : ({OPERAND})"
    return re.sub(choice, branch, re.sub(rf" \({choice}\)", branch, text)).replace("FIXED &&", "")


def source_of(timing, edited):
    """The kernel and the functions that launch it, or all of an OptiX program."""
    path = timing.source.replace("/before/", "/after/") if edited else timing.source
    text = as_built((SAMPLES / "src" / path).read_text(), edited)
    name = timing.edited if edited and timing.edited else timing.kernel
    if Path(path).stem == name and "optix" in path:
        return text
    parts = re.split(r"(?m)(?<=^})\n|^(?=ITERATE)", text)
    return "".join(part for part in parts if re.search(rf"\b{name}\b", part))


@pytest.mark.parametrize("example", TIMED, ids=label)
def test_a_timed_example_stands_in_its_kernel(example):
    for code, edited in ((example.before, False), (example.after, True)):
        rest = "".join(source_of(example.timing, edited).split())
        for piece in filter(None, ("".join(it.split()) for it in re.split(r"\.\.\.|\n", code))):
            assert piece in rest
            rest = rest.partition(piece)[2]


def savings(example):
    """What the tables say that the edits of the example's kernel saved."""
    source, kernel = Path(example.timing.source), example.timing.edited or example.timing.kernel
    match source.parts[0]:
        case "remedies":
            table = "remedies/timings"
            key = {"family": source.stem, "kernel": example.timing.kernel, "remedy": example.remedy}
        case "advice":
            table, key = "advice/advice", {"report": source.stem, "kernel": kernel, "role": "fix"}
        case "ladders":
            table, key = source.parent / "steps", {"report": source.stem}
        case "optix_cases":
            table, key = "optix/optix_cases", {"case": kernel}
        case planted:
            table, key = f"planted/{planted}", {"kernel": kernel}
    rows = csv.DictReader((SAMPLES / f"{table}.tsv").read_text().splitlines(), delimiter="\t")
    return [round(float(row["saved_pct"])) for row in rows if key.items() <= row.items()]


@pytest.mark.parametrize("example", TIMED, ids=label)
def test_a_timed_example_won_by_what_it_says(example, ncutui):
    if example.timing.kernel == "product_wgmma":
        rows = ncutui("export", sample("tensor"), "--by", "kernel").rows
        measured = [round(100 - 100 * int(rows[3]["duration_ns"]) / int(rows[2]["duration_ns"]))]
    else:
        measured = savings(example)
    assert example.timing.saved_pct in measured
    assert example.timing.saved_pct >= 5


@pytest.mark.parametrize("dialect", [Dialect.TRITON, Dialect.NUMBA, Dialect.PYTORCH])
def test_the_examples_in_python_parse(dialect):
    for it in examples_in(dialect):
        for code in (it.before, it.after):
            last = code.splitlines()[-1]
            ast.parse(code + " ..." * last.endswith(":") + "\ndef kernel(): ..." * (last[0] == "@"))


def chosen(remedy, diagnosis, dialect, advice=None):
    kind, _, form = diagnosis.partition(".")
    words = advice.words(dialect) if advice else ""
    finding = Finding(kind, "", *[None] * 6, "", words, remedy=remedy, form=form, dialect=dialect)
    return example_for(finding)


def test_the_example_is_that_of_the_diagnosis_or_none():
    assert "__sinf" in chosen("cheaper_math", "slow_math.sine", Dialect.CUDA).after
    assert "rsqrtf" in chosen("cheaper_math", "slow_math.root", Dialect.CUDA).after
    assert chosen("cheaper_math", "slow_math.double_division", Dialect.CUDA) is None


def test_the_advice_chooses_among_the_forms_of_one_diagnosis():
    forms, case = remedies.combine_atomics, ("combine_atomics", "atomics.contended", Dialect.CUDA)
    assert "__shfl_sync" in chosen(*case, forms.IN_THE_WARP).after
    assert "__shared__ int partial" in chosen(*case, forms.IN_A_COPY).after
    assert chosen(*case, forms.AMONG_NEIGHBOURS) is None


@pytest.mark.parametrize("dialect", sorted(set(Dialect) - {Dialect.CUDA, Dialect.OPTIX}))
def test_other_languages_get_their_own_example_or_none(dialect):
    assert chosen("table_to_shared", "constant_memory", dialect) is None
    example = chosen("single_precision", "double_precision.accidental", dialect)
    has_none = dialect in ("cutlass", "pytorch", "other")
    assert example is None if has_none else example.dialect is dialect


def test_every_remedy_at_the_call_has_an_example_in_pytorch():
    names = {it.name for it in vars(remedies.calls).values() if isinstance(it, Remedy)}
    assert {it.remedy for it in examples_in(Dialect.PYTORCH)} == names


def test_optix_gets_only_what_a_program_can_do():
    assert chosen("single_precision", "double_precision.accidental", Dialect.OPTIX).timing
    for remedy in ("table_to_shared", "array_to_shared", "warp_per_item", "warp_shuffles"):
        assert chosen(remedy, "", Dialect.CUDA)
        assert chosen(remedy, "", Dialect.OPTIX) is None
