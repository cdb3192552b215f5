"""Where the user is in the source pane, and how they got there.

A `Navigation` never changes. Each method returns the next one, so the rules can be tested without
a screen, and a background thread that has taken one sees a consistent whole.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ncutui.analysis.profile.profile_analysis import ProfileAnalysis
from ncutui.analysis.views.view import View
from ncutui.model.report import Profile
from ncutui.ui.keys import following
from ncutui.ui.source.location import JumpTarget, Listing, PaneLocation
from ncutui.ui.source.navigation.bookmark import Bookmark

NO_RANK = -1


class HotRow(NamedTuple):
    """One of the rows that the hot-line keys visit, with the words for it in the pane's title."""

    rank: int = NO_RANK
    title: str = ""


@dataclass(frozen=True)
class Navigation:
    # The profile that `location` lies in. It is None while a result loads.
    profile: Profile | None = field(default=None, compare=False, repr=False)
    location: PaneLocation = field(default=PaneLocation(Listing.SOURCE))
    history: tuple[JumpTarget, ...] = ()
    # What the user last chose. The next result opens in the same way.
    listing: Listing = Listing.SOURCE
    chosen_view: View[ProfileAnalysis] | None = None
    bookmark: Bookmark | None = None
    # The hot row that was last visited, and whether the cursor has stayed on it since.
    hot: HotRow = field(default=HotRow())
    on_hot_row: bool = False
    # The positions of the folded rows, and the view that they are rows of.
    folded: frozenset[int] = frozenset()
    folded_view: View[ProfileAnalysis] | None = None

    # From one result to the next.

    def bookmarked(self, bookmark: Bookmark) -> "Navigation":
        return replace(self, bookmark=bookmark)

    def unloaded(self) -> "Navigation":
        return replace(self, profile=None)

    def opened(self, profile: Profile) -> "Navigation":
        """The state for another result. It keeps the user's choices, but none of the rows."""
        return replace(self, profile=profile, history=(), folded=frozenset(), bookmark=None)

    def for_source(self, is_on_host: bool) -> "Navigation":
        """The state with the listing of the user's own source, unless they chose to see SASS."""
        if self.listing not in (Listing.SOURCE, Listing.CALLERS):
            return self
        return replace(self, listing=Listing.CALLERS if is_on_host else Listing.SOURCE)

    def reordered(self) -> "Navigation":
        """The state after other options have reordered the rows, without ranks and positions."""
        return replace(self, folded=frozenset(), hot=HotRow())

    # Moving.

    def leaving_for(self, target: JumpTarget, way_back: JumpTarget | None) -> "Navigation":
        """The user has asked for `target`. It arrives later, once its rows are computed."""
        history = (*self.history, way_back) if way_back else self.history
        return replace(self, history=history, chosen_view=target.location.view)

    def stepped_back(self) -> "tuple[Navigation, JumpTarget]":
        """The state one step back, and the target to return to. The history must not be empty."""
        return replace(self, history=self.history[:-1]), self.history[-1]

    def back_to_listing(self) -> "tuple[Navigation, JumpTarget | None]":
        """Steps back past all views, to the listing that was left last, if there is one."""
        navigation = self
        while navigation.history:
            navigation, target = navigation.stepped_back()
            if not target.location.view:
                return navigation, target
        return navigation, None

    def arrived(self, location: PaneLocation, hot: HotRow | None) -> "Navigation":
        """The state after a jump. Without `hot`, the hot-line keys go on from the last rank."""
        same_folds, shows = location.view in (None, self.folded_view), location.shows
        # The hot-line keys visit either the host's lines or the kernel's, whichever are on screen.
        listing = self.listing
        if shows is Listing.CALLERS:
            listing = shows
        elif listing is Listing.CALLERS and not location.view:
            listing = Listing.SOURCE
        rank = self.hot.rank if listing is self.listing else NO_RANK
        return replace(
            self,
            listing=listing,
            location=location,
            hot=HotRow(rank) if hot is None else hot,
            on_hot_row=hot is not None,
            folded=self.folded if same_folds else frozenset(),
            folded_view=self.folded_view if same_folds else location.view,
        )

    def with_cursor(self, on_hot_row: bool) -> "Navigation":
        return replace(self, on_hot_row=on_hot_row)

    # Ways to show the code.

    def with_next_listing(self, lacking: Collection[Listing] = ()) -> "Navigation":
        """From a view that is no listing, the next one is the SASS."""
        shows = self.location.shows
        listing = following(shows) if isinstance(shows, Listing) else Listing.SASS
        while listing in lacking:
            listing = following(listing)
        return replace(self, listing=listing)

    def with_rank_for_listing(self) -> "Navigation":
        """The state for another listing. Only listings of a file share their ranks of lines."""
        shows = self.location.shows
        if self.listing.is_of_file and isinstance(shows, Listing) and shows.is_of_file:
            return self
        return replace(self, hot=self.hot._replace(rank=NO_RANK))

    def with_fold(self, position: int, fold: bool) -> "Navigation":
        return replace(self, folded=self.folded | {position} if fold else self.folded - {position})

    @property
    def shown_listing(self) -> Listing:
        """The listing on screen, or the chosen one while a view is open."""
        shows = self.location.shows
        return shows if isinstance(shows, Listing) else self.listing

    @property
    def hot_title(self) -> str:
        return "" if self.location.view else self.hot.title
