"""Matching the names on two sides of a comparison, one to one."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from ncutui.model.names import bare


def match_by_keys(
    before: Iterable[str], after: Iterable[str], keys: Sequence[Callable[[str], object]]
) -> dict[str, str]:
    """Pair what each key in turn singles out on both sides."""
    olds, news, pairs = set(before), set(after), {}
    for key in keys:
        groups: dict[object, tuple[list[str], list[str]]] = {}
        for side, names in enumerate((olds, news)):
            for name in names:
                groups.setdefault(key(name), ([], []))[side].append(name)
        for old, new in groups.values():
            if len(old) == len(new) == 1:
                pairs[old[0]] = new[0]
                olds.remove(old[0])
                news.remove(new[0])
    return pairs


def match_names(before: Mapping[str, bool], after: Mapping[str, bool]) -> dict[str, str]:
    """Each name maps to whether it is the user's code, which never pairs with a library's by guess.

    Tuning often changes a template argument, so a name may match without its arguments.
    """
    is_users = {**before, **after}
    return match_by_keys(before, after, [str, lambda name: (bare(name), is_users[name])])
