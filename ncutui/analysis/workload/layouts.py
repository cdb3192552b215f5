"""Data that is moved only to be in another order: for convolutions, and out of strided views."""

import math
import re
from itertools import dropwhile

from ncutui.analysis.findings.remedies import calls
from ncutui.analysis.findings.rules import data_moves
from ncutui.analysis.launches.tensors import CONVERTED_TILE, copies_a_view, tensors_of
from ncutui.analysis.workload.operators import Operation, operator_of
from ncutui.analysis.workload.products import is_misaligned_batch, padded_ns
from ncutui.analysis.workload.stretch import Change, Stretch
from ncutui.model.libraries import Family, any_of
from ncutui.model.report import Result
from ncutui.model.survey import time_of

# The batch norms for planar images, which have one block for each channel. Each has the passes over
# its tensor that it needs, and those that its channels-last version takes the time of.
_PLANAR_NORMS = {
    r"bn_fw_tr_1C11": (2, 4),
    r"bn_bw_1C11": (3, 5.5),
    r"bn_fw_inf_1C11_kernel_NCHW|batch_norm_transform_input_kernel": (2, 5),
    r"batch_norm_collect_statistics_kernel": (1, 7),
    r"batch_norm_backward_kernel": (3, 8.5),
}
# Depthwise convolutions of planar images, and the share of their time that channels-last leaves.
_PLANAR_DEPTHWISE, _DEPTHWISE_LEFT = (
    re.compile(r"conv_depthwise2d_|2d_c1_k1_nchw|wgrad2d_shmem"),
    0.3,
)
# These take about twice as long on channels-last images.
_SLOWER, _TIMES_SLOWER = re.compile("CatArray|avg_pool2d"), 2
_GROUP_NORM = "GroupNormKernelImpl"
_STATISTICS = re.compile(r"batch_norm_collect_statistics_kernel|bn_fw_tr_1C11")
# A copy takes its passes, and for its addresses the time of some bytes for each element. One that
# takes longer than this transposes, and does not read along rows.
_TRANSPOSING_PASSES, _TRANSPOSING_BYTES = 3.5, 8
# These are the counts of a convolution's weights for one pair of channels, in one and in three
# dimensions.
_TAPS_OF_A_LINE, _TAPS_OF_A_VOLUME = {3, 5, 7, 11, 15}, {27, 125}
# So many copies can stand before one call: its operands.
_MOST_OPERANDS = 3


def _converts(launch: Result) -> bool:
    return operator_of(launch).operation is Operation.CHANGES_LAYOUT


def _is_instance_norm(stretch: Stretch, launch: Result) -> bool:
    """Whether a batch norm takes each image alone, and so has more blocks than channels."""
    if not _STATISTICS.search(launch.name):
        return False
    for other in stretch.before(launch, 3):
        if "nhwcToNchw" in other.name and len(other.grid) == 3:
            _, channel_tiles, images = other.grid
            return images > 1 and math.prod(launch.grid[:1]) > CONVERTED_TILE * channel_tiles
    return False


def needs_planes(stretch: Stretch) -> bool:
    """Whether it has norms for which PyTorch would copy the images back to planes."""
    norms = (it for it in stretch.launches if stretch.families[it.id] is not Family.MATMUL)
    return any(_GROUP_NORM in it.name or _is_instance_norm(stretch, it) for it in norms)


def converted_weights(stretch: Stretch) -> list[Result]:
    """Finds the conversions of weights, which are a few pixels for each channel of the result."""
    to_nhwc = (it for it in stretch.launches if "nchwToNhwc" in it.name and len(it.grid) == 3)
    return [launch for launch in to_nhwc if launch.grid[0] == 1]


def has_no_images(stretch: Stretch) -> bool:
    """Whether its convolutions are over lines or volumes, as the casts of their weights show."""
    taps: set[int] = set()
    for weights in converted_weights(stretch):
        pairs = CONVERTED_TILE * weights.grid[1] * weights.grid[2]
        casts = (it for it in stretch.before(weights, 3) if "float16_copy" in it.name)
        sizes = (tensors.elements for tensors in map(tensors_of, casts) if tensors)
        taps.update(size // pairs for size in sizes if pairs and size % pairs == 0)
    return bool(taps & (_TAPS_OF_A_LINE | _TAPS_OF_A_VOLUME)) and not taps & {9, 25, 49}


def planar_products(stretch: Stretch) -> list[Result]:
    """Finds the convolutions of one pixel whose rows are whole images, and so are misaligned."""
    if not any(map(_converts, stretch.launches)):
        return []
    return list(filter(is_misaligned_batch, stretch.launches))


def convolutions_in_channels_last(stretch: Stretch) -> dict[int, float]:
    """Gives the new times of the conversions, and of the convolutions that are slow on planes."""
    times = {launch.id: padded_ns(stretch, launch) for launch in planar_products(stretch)}
    for launch in stretch.launches:
        if _converts(launch):
            times[launch.id] = 0
        elif _PLANAR_DEPTHWISE.search(launch.name):
            times[launch.id] = min(
                time_of(launch), stretch.start_ns + _DEPTHWISE_LEFT * time_of(launch)
            )
    return times


def _norm_ns(stretch: Stretch, launch: Result) -> float | None:
    for pattern, (least, passes) in _PLANAR_NORMS.items():
        if any_of(pattern).search(launch.name) and (tensors := stretch.tensors_near(launch, least)):
            new_ns = stretch.start_ns + passes * tensors.bytes / stretch.bytes_per_ns
            return new_ns if new_ns < time_of(launch) else None
    return None


def channels_last(stretch: Stretch) -> Change | None:
    if not (times := convolutions_in_channels_last(stretch)) or needs_planes(stretch):
        return None
    for launch in stretch.launches:
        if stretch.families[launch.id] is Family.REDUCTION and (new := _norm_ns(stretch, launch)):
            times[launch.id] = new
    launches = [stretch[id_] for id_ in sorted(times)]
    conversions = sum(map(_converts, launches))
    causes = ["conversions to the layout of convolutions and back"] * bool(conversions)
    causes += ["kernels that are slow on images stored channel by channel"] * (
        conversions < len(times)
    )
    slower = (launch for launch in stretch.launches if _SLOWER.search(launch.name))
    times |= {launch.id: _TIMES_SLOWER * time_of(launch) for launch in slower}
    return Change(
        data_moves.LAYOUT.kind,
        data_moves.LAYOUT_TITLE,
        launches,
        ", and ".join(causes),
        calls.CHANNELS_LAST,
        stretch.advise(calls.AS_CHANNELS_LAST),
        times,
    )


def is_strided_copy(launch: Result) -> bool:
    return copies_a_view(launch.name) and not launch.has_user_code


def _is_needless(stretch: Stretch, copy: Result) -> bool:
    """Whether the call that a copy is for would take the view.

    Attention takes any whose last dimension is contiguous, and a product takes a transposed
    matrix. But most other copies before a product merge dimensions, which no view can do.
    """
    later = dropwhile(is_strided_copy, stretch.after(copy, _MOST_OPERANDS))
    taker, tensors = next((stretch.families[it.id] for it in later), None), tensors_of(copy)
    if taker not in (Family.MATMUL, Family.ATTENTION) or tensors is None:
        return False
    passes = (time_of(copy) - stretch.start_ns) * stretch.bytes_per_ns / tensors.bytes
    transposes = passes >= _TRANSPOSING_PASSES + _TRANSPOSING_BYTES / tensors.element_bytes
    if (taker is Family.MATMUL) == transposes:
        return True
    twin = stretch.twin(copy)
    return taker is Family.MATMUL and bool(
        twin and data_moves.ASKS_FOR_A_COPY.search(twin.calling_source)
    )


def strided_copies(stretch: Stretch, taken: frozenset[int]) -> Change | None:
    """Finds the copies that are not among `taken`, which another edit removes."""
    copies = [
        launch
        for launch in stretch.launches
        if launch.id not in taken and is_strided_copy(launch) and _is_needless(stretch, launch)
    ]
    if not copies:
        return None
    times = dict.fromkeys((launch.id for launch in copies), 0.0)
    return Change(
        data_moves.STRIDED_COPY.kind,
        data_moves.COPY_TITLE,
        copies,
        "copying a view for the product or the attention that follows",
        calls.AVOID_COPY,
        stretch.advise(calls.PASS_THE_VIEW),
        times,
        frozenset(times),
    )
