"""The source pane's navigation as a value, without a screen."""

from dataclasses import FrozenInstanceError

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ncutui.analysis.views import call, function, inline
from ncutui.ui.source.location import JumpTarget, Listing, PaneLocation
from ncutui.ui.source.navigation.bookmark import Bookmark
from ncutui.ui.source.navigation.finding_tour import FindingTour
from ncutui.ui.source.navigation.navigation import NO_RANK, HotRow, Navigation

SOURCE, MIXED = PaneLocation(Listing.SOURCE, "a.cu"), PaneLocation(Listing.MIXED, "a.cu")
SASS, FUNCTIONS = PaneLocation(Listing.SASS), PaneLocation(function.VIEW)
INLINED, CALLS = PaneLocation(inline.VIEW), PaneLocation(call.VIEW)
THIRD = HotRow(2, "hot line 3 of 9")


def visit(navigation, location, hot=None, line=1):
    here = JumpTarget(navigation.location, {"line": line})
    return navigation.leaving_for(JumpTarget(location), here).arrived(location, hot)


def test_a_transition_leaves_the_earlier_value_as_it_was():
    start = Navigation()
    visit(start, INLINED, THIRD).with_fold(3, True).with_next_listing()
    assert start == Navigation()
    with pytest.raises(FrozenInstanceError):
        start.location = SASS


@settings(derandomize=True, max_examples=30)
@given(st.lists(st.sampled_from([SOURCE, MIXED, SASS, FUNCTIONS, INLINED]), max_size=8))
def test_going_back_retraces_every_step(locations):
    navigation, trail = Navigation(), []
    for line, location in enumerate(locations):
        trail.append(JumpTarget(navigation.location, {"line": line}))
        navigation = visit(navigation, location, line=line)
    while trail:
        navigation, target = navigation.stepped_back()
        assert target == trail.pop()
        navigation = navigation.leaving_for(target, None).arrived(target.location, None)
        assert navigation.chosen_view is target.location.view
    assert (navigation.history, navigation.location) == ((), Navigation().location)


def test_the_location_changes_only_on_arrival():
    waiting = Navigation(location=SOURCE).leaving_for(JumpTarget(FUNCTIONS), None)
    assert (waiting.location, waiting.chosen_view, waiting.history) == (SOURCE, function.VIEW, ())


def test_a_view_that_the_user_did_not_ask_for_is_not_chosen():
    assert Navigation().arrived(FUNCTIONS, HotRow()).chosen_view is None


def test_another_result_keeps_the_choices_and_forgets_the_rows():
    before = visit(Navigation(listing=Listing.SASS), INLINED).with_fold(1, True)
    after = before.bookmarked(Bookmark("a.cu", 3, ())).unloaded().opened(profile := object())
    assert (after.listing, after.chosen_view, after.profile) == (Listing.SASS, inline.VIEW, profile)
    assert (after.history, after.folded, after.bookmark) == ((), frozenset(), None)
    assert after.unloaded().profile is None


def test_a_plain_jump_keeps_the_hot_rank_but_not_its_title():
    on_hot = visit(Navigation(), SOURCE, THIRD)
    assert (on_hot.on_hot_row, on_hot.hot_title) == (True, THIRD.title)
    moved = on_hot.with_cursor(on_hot_row=False)
    assert (moved.on_hot_row, moved.hot_title) == (False, THIRD.title)
    jumped = visit(on_hot, MIXED)
    assert (jumped.on_hot_row, jumped.hot_title, jumped.hot.rank) == (False, "", 2)
    assert visit(on_hot, FUNCTIONS, THIRD).hot_title == ""


def test_other_options_void_ranks_and_folds():
    after = visit(Navigation(), INLINED, THIRD).with_fold(1, True).reordered()
    assert (after.hot, after.folded, after.location) == (HotRow(), frozenset(), INLINED)


def test_folds_survive_a_visit_to_the_source_but_not_to_another_view():
    folded = visit(Navigation(), INLINED).with_fold(1, True).with_fold(4, True).with_fold(1, False)
    assert visit(visit(folded, SOURCE), INLINED).folded == {4}
    assert visit(folded, CALLS).folded == frozenset()


@pytest.mark.parametrize(
    ("location", "listing", "rank"),
    [
        (SOURCE, Listing.MIXED, 2),
        (MIXED, Listing.SASS, NO_RANK),
        (SASS, Listing.PTX, NO_RANK),
        (PaneLocation(Listing.PTX), Listing.CALLERS, NO_RANK),
        (PaneLocation(Listing.CALLERS), Listing.SOURCE, NO_RANK),
        (FUNCTIONS, Listing.SASS, NO_RANK),
    ],
)
def test_the_listings_cycle_and_a_rank_of_lines_is_none_of_instructions(location, listing, rank):
    after = Navigation(location=location, hot=THIRD).with_next_listing().with_rank_for_listing()
    assert (after.listing, after.hot.rank) == (listing, rank)


def test_the_listing_on_screen_wins_over_the_chosen_one():
    assert Navigation(location=MIXED, listing=Listing.SASS).shown_listing is Listing.MIXED
    assert Navigation(location=FUNCTIONS, listing=Listing.SASS).shown_listing is Listing.SASS


def test_the_tour_of_findings_wraps_around_and_ends_with_a_move():
    tour = FindingTour()
    assert (tour.following(1, 3), tour.following(-1, 3), tour.title(3)) == (0, 2, "")
    assert not tour.has_left(SOURCE, 7)
    tour = tour.heading_for(2).showing(2, SOURCE, 7)
    assert (tour.following(1, 3), tour.title(3)) == (0, "finding 3 of 3")
    moves = [tour.has_left(*at) for at in ((SOURCE, 7), (SOURCE, 8), (MIXED, 7))]
    assert moves == [False, True, True]
