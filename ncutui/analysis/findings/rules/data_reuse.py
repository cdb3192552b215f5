"""The same data loaded again and again, and the level of memory from which to reuse it next."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ncutui.analysis.advice import reuse
from ncutui.analysis.findings.estimate import (
    Fix,
    factors_without_accesses,
    factors_without_sectors,
    tensor_headroom,
)
from ncutui.analysis.findings.evidence.instruction import Executed, summed
from ncutui.analysis.findings.evidence.kernel import Kernel
from ncutui.analysis.findings.evidence.reuse import (
    accumulators,
    distinct_bytes,
    matrix_product,
    shares_with_neighbours,
    tile_loads,
    times_from_dram,
    times_loaded,
)
from ncutui.analysis.findings.evidence.useful_work import useful_work
from ncutui.analysis.findings.rule import Applies, Diagnosis, FindingRule, Symptom, most_saving
from ncutui.analysis.findings.rules import repeated_passes
from ncutui.analysis.hardware import traffic
from ncutui.analysis.hardware.architectures import (
    LINE_BYTES,
    REGISTERS_PER_SM,
    SCHEDULERS_PER_SM,
    WARP_SIZE,
    WORD_BYTES,
)
from ncutui.analysis.hardware.loads import BUSY_PCT, load_store_pct
from ncutui.analysis.hardware.parts import Unit
from ncutui.analysis.hardware.readings import ratio
from ncutui.analysis.sass.opcodes import Category, Space
from ncutui.model.units import compact

# Data that is loaded at least this many times is worth keeping nearer.
_OFTEN = 4
# A tile serves a load with this share of the work of L1, and a fragment with the second share,
# since loads of fragments from global memory touch many lines.
_TILE_COST, _FRAGMENT_COST = 0.6, 0.25
# Of the wait for data that other threads load too, a tile removes this share.
_WAIT_REMOVED = 0.7
# Registers hold 8x8 results and little more, which need 0.25 loads for each product.
_FEWEST_LOADS = 0.3
# From one result a thread to several, over half of the loads go. Later steps gain less.
_FIRST_STEP, _LATER_STEP = 0.55, 0.4
# A thread needs this much arithmetic before its loads from shared memory are worth saving.
_LEAST_ARITHMETIC = 32
# Warp tiles can grow while a thread keeps fewer sums than this, and block tiles while an SM does.
_MOST_SUMS_OF_A_THREAD, _MOST_SUMS_OF_AN_SM = 64, REGISTERS_PER_SM / 2
# Without counts by instruction, threads that reuse data run at least this many instructions, and
# their accesses take at most this many cycles of L1 for each cycle of the load and store pipe.
_LONG_THREAD, _MOST_CYCLES_PER_ACCESS = 200, 3
# DRAM clearly delivers data again if it delivers this many times all that there is.
_MORE_THAN_ONCE = 1.5

_FROM_DRAM = "Data loaded again: use it while it is cached"
_TO_SHARED = "Data loaded again: tile in shared memory"
_TO_REGISTERS = "Data loaded again: keep more in registers"
_TO_LARGER_TILES = "Data loaded again: use larger block tiles"


def _arithmetic(kernel: Kernel) -> float:
    """The warp instructions that compute with loaded data."""
    integers = (
        each
        for each, factors in kernel.dataflow.factors.items()
        if each.category is Category.INTEGER and all(it.load or it.from_shared for it in factors)
    )
    return summed((each for each in kernel.own if each.is_float), "executed") + summed(
        integers, "executed"
    )


def _words(accesses: Sequence[Executed]) -> float:
    return sum(each.executed * max(1, each.width / WORD_BYTES) for each in accesses)


def _indexing(kernel: Kernel, loads: Sequence[Executed]) -> list[Executed]:
    """What their loops spend on addresses and on going round, which several results share."""
    loops = {each.loop for each in loads if each.loop}
    kinds = (Category.INTEGER, Category.UNIFORM, Category.CONTROL, Category.MOVE)
    work = useful_work(kernel.own)
    return [it for it in kernel.own if it.loop in loops and it.category in kinds and it not in work]


def _from_global(kernel: Kernel) -> Diagnosis | None:
    staged, flow = set(tile_loads(kernel)), kernel.dataflow
    loads = [
        each
        for each in kernel.own
        if each.sectors
        and each.is_global_load
        and each not in staged
        and not flow.is_irregular(each)
    ]
    times = times_loaded(kernel, loads)
    if times < _OFTEN:
        return None
    shared_by_others = 1 - _OFTEN / times
    cost = _FRAGMENT_COST if kernel.matrix_instructions else _TILE_COST
    spared = {each: each.sectors * shared_by_others for each in loads}
    fix = Fix(
        removed=dict.fromkeys(_indexing(kernel, loads), 1 - cost),
        shortened=dict.fromkeys(loads, _WAIT_REMOVED * shared_by_others),
        unit_factors=factors_without_sectors(kernel, spared)
        | factors_without_accesses(kernel, dict.fromkeys(loads, 1 - cost)),
    )
    evidence = f"These loads ask for each byte about {compact(round(times))} times"
    if not kernel.matrix_instructions and (arithmetic := _arithmetic(kernel)):
        evidence += f", with {_words(loads) / arithmetic:.2g} loads for each arithmetic instruction"
    evidence += "." + kernel.pressure(Unit.L1, Unit.L2)
    weights = {each: each.sectors for each in loads}
    return Diagnosis(_TO_SHARED, evidence, kernel.advise(reuse.SHARED_TILES), fix, weights)


def _next_register_tile(kernel: Kernel, loads_each: float) -> tuple[str, str]:
    """A tile of m by n results needs m + n loads for its m * n products."""
    if matrix_product(kernel) is None:
        need = f"Each arithmetic instruction needs {loads_each:.2g} shared loads."
        return need, "several neighbouring results"
    tile, after = ("8", "1.1") if loads_each > 1 + 1 / 2 else ("8x8", "0.25")
    need = f"Each product needs {loads_each:.2g} shared loads; {tile} results a thread would need"
    return f"{need} {after}.", f"{tile} results"


def _from_shared(kernel: Kernel) -> Diagnosis | None:
    shared = [
        each for each in kernel.own if each.code.entry.space is Space.SHARED and each.wavefronts
    ]
    loads = [
        each
        for each in shared
        if each.category is Category.LOAD and not kernel.dataflow.address_of(each).load
        if not kernel.dataflow.address_of(each).from_shared
    ]
    stores = [each for each in shared if each.category is Category.STORE]
    filled = _words([*stores, *(each for each in kernel.own if each.code.opcode == "LDGSTS")])
    if not loads or _words(loads) < _OFTEN * filled * (not kernel.matrix_instructions):
        return None
    if kernel.matrix_instructions:
        if not 0 < (sums := accumulators(kernel)) < _MOST_SUMS_OF_A_THREAD:
            return None
        share, advice = _LATER_STEP, kernel.advise(reuse.LARGER_WARP_TILES)
        evidence = f"Each thread keeps only {sums} sums, so a fragment serves few products."
    else:
        arithmetic = _arithmetic(kernel)
        loads_each = ratio(_words(loads), arithmetic) or 0
        if loads_each < _FEWEST_LOADS or arithmetic < _LEAST_ARITHMETIC * kernel.warps:
            return None
        if not shares_with_neighbours(kernel, loads):
            return None
        evidence, results = _next_register_tile(kernel, loads_each)
        share = _FIRST_STEP if loads_each > 1 + 1 / 2 else _LATER_STEP
        advice = kernel.advise(reuse.MORE_RESULTS, results=results)
    # Conflicts are another rule's to cure, so only what the loads would ideally take is counted.
    ideal = {each: share * each.ideal_wavefronts / each.wavefronts for each in loads}
    fix = Fix(
        removed=dict.fromkeys(_indexing(kernel, loads), share) | ideal,
        shortened=dict.fromkeys(tile_loads(kernel), share),
        unit_factors=factors_without_accesses(kernel, ideal),
    )
    weights = {each: each.ideal_wavefronts for each in loads}
    return Diagnosis(_TO_REGISTERS, evidence + kernel.pressure(Unit.L1), advice, fix, weights)


def _has_room_for_sums(kernel: Kernel) -> bool:
    """Whether an SM could keep twice the sums of the warps that multiply."""
    entries = max(each.loop_entries or each.executed for each in kernel.matrix_instructions)
    multiplying = min(kernel.shape.warps_per_block or 0, entries / (kernel.shape.blocks or 1))
    on_an_sm = accumulators(kernel) * WARP_SIZE * multiplying * (kernel.shape.blocks_per_sm or 1)
    return 0 < on_an_sm < _MOST_SUMS_OF_AN_SM


def _from_l2(kernel: Kernel) -> Diagnosis | None:
    loads, shape = tile_loads(kernel), kernel.shape
    times = ratio(traffic.bytes_from_l2(kernel.readings), distinct_bytes(kernel)) or 0
    # Larger tiles are fewer, and must still give every SM a block.
    if not loads or times < _OFTEN or (shape.blocks or 0) < 2 * (shape.sms or 0):
        return None
    passing = ratio(kernel.load(Unit.DRAM), kernel.load(Unit.L2)) or 0
    fix = Fix(
        removed=dict.fromkeys(loads, 1 / 2), unit_factors={Unit.L2: max(1 / 2, min(1, passing))}
    )
    if kernel.matrix_instructions:
        if _has_room_for_sums(kernel):
            # Each step's fixed costs are then shared by twice the products.
            fix = replace(fix, time_left=1 - tensor_headroom(kernel) / 2)
        elif kernel.load(Unit.L2) < BUSY_PCT or accumulators(kernel) >= 2 * _MOST_SUMS_OF_A_THREAD:
            return None
    elif kernel.load(Unit.L2) < BUSY_PCT:
        return None
    evidence = f"The blocks fetch each byte from L2 about {compact(round(times))} times."
    weights = {each: each.sectors or each.executed for each in loads}
    advice = kernel.advise(reuse.LARGER_BLOCK_TILES)
    return Diagnosis(_TO_LARGER_TILES, evidence + kernel.pressure(Unit.L2), advice, fix, weights)


def _from_dram(kernel: Kernel) -> Diagnosis | None:
    times = times_from_dram(kernel)
    if times < _MORE_THAN_ONCE or not kernel.own:
        return None
    reads = ratio(traffic.dram_bytes_read(kernel.readings), traffic.dram_bytes(kernel.readings))
    left = 1 - min(1, reads or 1) * min(1 - 1 / times, 1 / 2)
    loads = [each for each in kernel.own if each.is_global_load or each.copies_in]
    fix = Fix(
        shortened=dict.fromkeys(loads, 1 - left),
        unit_factors=dict.fromkeys((Unit.DRAM, Unit.L2), left),
    )
    evidence = (
        f"DRAM delivers {times:.1f} times all the memory that the program has allocated, so the "
        "same data comes from there again." + kernel.pressure(Unit.DRAM)
    )
    weights = {each: each.memory_wait or each.sectors for each in loads if each.address}
    return Diagnosis(_FROM_DRAM, evidence, kernel.advise(reuse.WHILE_CACHED), fix, weights)


def _from_totals(kernel: Kernel) -> Diagnosis | None:
    """Without SASS: L1 is busy with accesses that waste little, and DRAM has far less to do."""
    l1, pipe = kernel.load(Unit.L1), load_store_pct(kernel.readings) or 0
    if l1 < BUSY_PCT or l1 > _MOST_CYCLES_PER_ACCESS * pipe:
        return None
    # A busy L1 delivers at least half a line in each cycle.
    delivered = pipe / 100 * kernel.sm_cycles * LINE_BYTES / 2
    times = ratio(delivered, traffic.dram_bytes(kernel.readings)) or 0
    issued = kernel.load(Unit.ISSUE) / 100 * kernel.sm_cycles * SCHEDULERS_PER_SM
    computes = any(kernel.load(unit) >= 1 for unit in (Unit.FP32, Unit.FP16, Unit.FP64))
    spills = summed(kernel.instructions, "local_sectors") > summed(kernel.instructions, "sectors")
    if times < _OFTEN or issued < _LONG_THREAD * kernel.warps or spills or not computes:
        return None
    evidence = (
        f"The load and store pipe is {pipe:.0f}% busy and DRAM {kernel.load(Unit.DRAM):.0f}%, so "
        "most loads fetch data that is already on the SM."
    )
    if kernel.shape.shared_bytes:
        title, left = _TO_REGISTERS, 1 - _LATER_STEP
        advice = kernel.advise(reuse.MORE_RESULTS, results="several neighbouring results")
    else:
        title, left, advice = _TO_SHARED, _TILE_COST, kernel.advise(reuse.SHARED_TILES)
    fix = Fix(time_left=left, unit_factors={Unit.L1: left, Unit.ISSUE: left})
    weights = {each: each.wavefronts + each.sectors for each in kernel.own if each.line}
    return Diagnosis(title, evidence, advice, fix, {it: n for it, n in weights.items() if n})


def _diagnoses(kernel: Kernel) -> Iterator[Diagnosis | None]:
    if not kernel.has_sass:
        yield from (_from_totals(kernel) if kernel.own else None, _from_dram(kernel))
        return
    yield from (_from_global(kernel), _from_shared(kernel), _from_l2(kernel))
    yield repeated_passes.sum_in_memory(kernel)
    yield repeated_passes.several_passes(kernel) or _from_dram(kernel)


def find(kernel: Kernel) -> Diagnosis | None:
    return most_saving(kernel, _diagnoses(kernel))


RULE = FindingRule(
    kind="data_reuse",
    find=find,
    applies=Applies.ANY_LAUNCH,
    looks_for="data that is loaded four times or more from global memory, shared memory or L2; "
    "several passes over one array; a sum that is stored at every step",
    estimates="the next level of reuse, which removes about half of those loads; one pass less; "
    "one store",
    chart="memory",
    symptom=Symptom.REPEATED_LOADS,
    explains=Symptom.FEW_LOADS | Symptom.IDLE_TENSOR_CORES,
)
