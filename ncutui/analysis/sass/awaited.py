"""Which instructions a stalled instruction waits for, reason by reason."""

import re
from collections.abc import Callable, Sequence

from ncutui.analysis.sass.opcodes import Category, Flow, Latency, Space
from ncutui.analysis.sass.operands import Instruction
from ncutui.analysis.sass.routine_code import RoutineCode

Test = Callable[[Instruction], bool]

_OFFSET = re.compile(r"\+(0x[0-9a-f]+)\]")
_NUMBER = re.compile(r"0x[0-9a-f]{1,2}")
_MOST_GROUPS = 8
# These close a group of copies.
_COMMITS = ("LDGDEPBAR", "UTMACMDFLUSH")
_FAR = (Space.GLOBAL, Space.GENERIC, Space.LOCAL, Space.SURFACE)


def is_group_product(each: Instruction) -> bool:
    return each.opcode.endswith("GMMA")


def is_mbarrier_wait(each: Instruction) -> bool:
    return each.opcode == "SYNCS" and "PHASECHK" in each.modifiers


def is_bulk_store(each: Instruction) -> bool:
    to_global = each.opcode == "UBLKCP" and each.modifiers[:1] == ("G",)
    return to_global or each.opcode in ("UTMASTG", "UTMAREDG", "UBLKRED")


def is_bulk_load(each: Instruction) -> bool:
    return each.opcode in ("UTMALDG", "UBLKCP") and not is_bulk_store(each)


def is_copy_in(each: Instruction) -> bool:
    return each.opcode == "LDGSTS" or is_bulk_load(each)


def _is_group_wait(each: Instruction) -> bool:
    return each.opcode == "WARPGROUP" and "DEPBAR" in each.modifiers


def _commits_products(each: Instruction) -> bool:
    return is_group_product(each) and any("gsb" in operand for operand in each.operands)


def _is_barrier(each: Instruction) -> bool:
    return each.opcode == "UCGABAR_WAIT" or (each.opcode == "BAR" and "ARV" not in each.modifiers)


def _is_arrival(each: Instruction) -> bool:
    return each.opcode in ("ARRIVES", "UTCBAR") or (
        each.opcode == "SYNCS" and "ARRIVE" in each.modifiers
    )


def _is_plain_arrival(each: Instruction) -> bool:
    """A modifier such as .A1T0 counts one arrival, and no bytes of a transfer."""
    return each.opcode == "SYNCS" and any(name.endswith("T0") for name in each.modifiers)


def _is_tensor(each: Instruction) -> bool:
    return each.entry.category is Category.TENSOR


def _is_write(each: Instruction) -> bool:
    written = each.entry.category in (Category.STORE, Category.ATOMIC)
    return (written and each.entry.space in _FAR) or is_bulk_store(each)


def _offset(each: Instruction) -> str | None:
    found = _OFFSET.search(each.address or "")
    return found[1] if found else None


class Awaited:
    """Finds what each stalled instruction of a routine waits for, in one launch.

    Instructions are known by their index in the routine. `executed` tells how often each ran, and
    one that never ran is never the answer.
    """

    def __init__(self, routine: RoutineCode, executed: Sequence[int], debug: bool = False) -> None:
        self._debug = debug
        self._routine, self._code, self._executed = routine, routine.instructions, executed

    def _passes(self, test: Test) -> Callable[[int], bool]:
        code, executed = self._code, self._executed
        return lambda at: executed[at] > 0 and test(code[at])

    def _nearest(
        self, index: int, wanted: Test, ends: Test | None = None, forward: bool = False
    ) -> list[int]:
        code, executed, stops = self._code, self._executed, ends or wanted
        return self._routine.flow.nearest(
            index, self._passes(wanted), lambda at: not executed[at] or stops(code[at]), forward
        )

    def _all(self, test: Test) -> list[int]:
        return list(filter(self._passes(test), range(len(self._code))))

    def _at_or_before(self, index: int, test: Test) -> int | None:
        """An instruction that only waits has its samples on the next one, or else on itself."""
        return next((at for at in (index - 1, index) if at >= 0 and test(self._code[at])), None)

    def _groups(self, wait: int, is_commit: Test, is_member: Test) -> list[int]:
        """The members of the groups that a wait covers. Its last operand lets the newest run on."""
        waiter = self._code[wait]
        last = waiter.operands[-1] if waiter.operands else ""
        spared = min(_MOST_GROUPS, int(last, 16)) if _NUMBER.fullmatch(last) else 0
        # In a steady pipeline a wait retires as many groups as were committed since the last one.
        since = self._nearest(wait, is_commit, lambda each: each[:2] == waiter[:2])
        count = round(sum(self._executed[at] for at in since) / (self._executed[wait] or 1))
        commits, covered = {wait}, set()
        for age in range(spared + min(_MOST_GROUPS, max(1, count))):
            older = {at for newer in commits for at in self._nearest(newer, is_commit)}
            if age >= spared or (commits != {wait} and not older):
                covered |= older or commits - {wait}
            commits = older
        members = {at for commit in covered for at in self._nearest(commit, is_member, is_commit)}
        # The commit of the group before ends the search, and a matrix product is its own commit.
        members = {at for at in members if not is_commit(self._code[at])}
        return sorted(members | set(filter(self._passes(is_member), covered)))

    def on_scoreboard(self, index: int, reason: str) -> list[int]:
        """The instructions that hold the scoreboard, or for a wait on copies, those copies."""
        wait = self._at_or_before(index, lambda each: each.opcode == "DEPBAR")
        if wait is not None and reason == "long_scoreboard" and (copies := self._copies(wait)):
            return copies
        in_flight = self._routine.in_flight
        # A debug build waits for each slow instruction at the very next one.
        if self._debug and index - 1 in in_flight.unfinished(index, reason):
            return [index - 1]
        for suspects in in_flight.named(index, reason):
            if ran := [at for at in suspects if self._executed[at]]:
                return self._last_of_each_queue(index, ran)
        return self._likeliest(index, reason)

    def _copies(self, wait: int) -> list[int]:
        if self._code[wait].operands[:1] != ("SB0",):
            return []
        commits = self._nearest(wait, lambda each: each.opcode in _COMMITS)
        if flushes := [at for at in commits if self._code[at].opcode == "UTMACMDFLUSH"]:
            return flushes
        return commits and (
            self._groups(
                wait, lambda each: each.opcode == "LDGDEPBAR", lambda each: each.opcode == "LDGSTS"
            )
            or commits
        )

    def _last_of_each_queue(self, index: int, suspects: list[int]) -> list[int]:
        """Short operations of one pipe finish in order, so only the last is waited for."""
        if len(suspects) == 1:
            return suspects
        last: dict[object, int] = {}
        for at in sorted(suspects, key=lambda at: (at < index, at)):
            entry = self._code[at].entry
            in_order = entry.latency is Latency.SHORT
            last[(entry.pipe, self._routine.flow.block_of(at)) if in_order else at] = at
        return sorted(last.values())

    def _likeliest(self, index: int, reason: str) -> list[int]:
        """Guess the awaited instructions when none shares a register with the waiting one.

        This happens because all operations in flight share six scoreboards.
        """
        code, flow = self._code, self._routine.flow
        ran = {at for at in self._routine.in_flight.unfinished(index, reason) if self._executed[at]}
        if index - 1 in ran and code[index - 1].opcode in ("MEMBAR", "FENCE"):
            return [index - 1]
        # Loads are waited for longer than stores, but one from another block has likely finished.
        start = flow.blocks[flow.block_of(index)].start
        near = {at for at in ran if start <= at < index}
        likely = {at for at in near or ran if code[at].writes} or near or ran
        return flow.nearest(index, likely.__contains__) if likely else []

    def behind(self, index: int) -> list[int]:
        """What an awaited instruction itself stands for: the work that it reports the end of."""
        each = self._code[index]
        if is_mbarrier_wait(each):
            return self._signals(index) or [index]
        if each.opcode == "UTMACMDFLUSH":
            return self._nearest(index, is_bulk_store, lambda it: it.opcode == each.opcode) or [
                index
            ]
        return [index]

    def _signals(self, wait: int) -> list[int]:
        """The copies, products or arrivals that complete the mbarrier of a wait."""
        arrivals = self._all(_is_arrival)
        offset = _offset(self._code[wait])
        if same := [at for at in arrivals if offset and _offset(self._code[at]) == offset]:
            return sorted({source for at in same for source in self._announced_by(at)})
        # Where registers hide which mbarrier it is, the work that follows the wait tells.
        following = self._nearest(
            wait,
            lambda each: (
                is_copy_in(each)
                or _is_tensor(each)
                or (
                    each.entry.category is Category.LOAD
                    and each.entry.space in (Space.SHARED, Space.TENSOR)
                )
            ),
            forward=True,
        )
        first = self._code[max(following, key=self._executed.__getitem__)] if following else None
        plain = [at for at in arrivals if _is_plain_arrival(self._code[at])]
        products = self._all(lambda each: _is_tensor(each) and each.entry.space is Space.TENSOR)
        if first and first.opcode in ("LDT", "LDTM") and products:
            return products
        if (first is None or is_copy_in(first)) and (products or plain):
            return products or plain  # A producer waits for its consumers to free a buffer.
        return self._all(is_bulk_load) or self._all(is_copy_in) or plain

    def _announced_by(self, arrival: int) -> list[int]:
        each = self._code[arrival]
        if each.opcode == "ARRIVES":
            found = self._nearest(arrival, is_copy_in, lambda it: it.opcode == "ARRIVES")
        elif each.opcode == "UTCBAR":
            found = self._nearest(arrival, _is_tensor, is_mbarrier_wait)
        elif _is_plain_arrival(each):
            found = []
        else:
            # It announces the bytes of the copies that come after it, or else just before it.
            def ends(it: Instruction) -> bool:
                return it.opcode == "SYNCS"

            found = self._nearest(arrival, is_bulk_load, ends, forward=True)
            found = found or self._nearest(arrival, is_bulk_load, ends)
        return found or [arrival]

    def asleep_on(self, index: int) -> list[int]:
        """A warp can sleep between its tries of an mbarrier."""
        sleep = self._at_or_before(index, lambda each: each[:2] == ("NANOSLEEP", ("SYNCS",)))
        waits = [] if sleep is None else self._nearest(sleep, is_mbarrier_wait)
        return sorted({source for wait in waits for source in self.behind(wait)})

    def at_barrier(self, index: int) -> list[int]:
        """A warp can run a few instructions past a barrier before it is held."""
        if _is_group_wait(self._code[index]):
            return self._groups(index, _commits_products, is_group_product)
        found = set()
        for at in self._nearest(index, lambda each: _is_barrier(each) or _is_group_wait(each)):
            products = _is_group_wait(self._code[at]) and self.at_barrier(at)
            found.update(products or [at])
        return sorted(found)

    def in_warpgroup(self, index: int) -> list[int]:
        """The matrix products that a warpgroup waits to start, or to finish."""
        each = self._code[index]
        if is_group_product(each):
            return []
        if (wait := self._at_or_before(index, _is_group_wait)) is not None:
            return self._groups(wait, _commits_products, is_group_product)
        arrive = self._at_or_before(index, lambda it: it[:2] == ("WARPGROUP", ("ARRIVE",)))
        return self._nearest(index, is_group_product, forward=arrive is not None)

    def draining(self, index: int) -> list[int]:
        """The last stores and atomics before an exit. `index` may be one past the routine."""
        places = [at for at in (index - 1, index) if 0 <= at < len(self._code)]
        exits = [at for at in places if self._code[at].entry.flow is Flow.EXIT]
        found = set()
        for last in self._nearest(exits[0], _is_write) if exits else ():
            found.add(last)
            block = self._routine.flow.blocks[self._routine.flow.block_of(last)]
            for at in reversed(range(block.start, last)):
                each = self._code[at]
                if _is_write(each):
                    found.add(at)
                elif each.entry.category is Category.SYNC or each.entry.latency is Latency.LONG:
                    break  # The writes before this have had the time of a load to finish.
        return sorted(found)
