"""One figure for a metric whose plain value is blank or a meaningless sum over its instances."""

from dataclasses import dataclass
from statistics import fmean

from ncutui.analysis.hardware import occupancy, timeline
from ncutui.analysis.hardware.readings import Readings

# Globs on the metrics whose instances `summarise_instances` reads.
INSTANCES = (*timeline.INSTANCES, *occupancy.INSTANCES)


@dataclass(frozen=True)
class InstanceSummary:
    """`value` is a PM series' mean during the kernel, or a curve's height at this launch."""

    value: float | None
    lowest: float
    highest: float
    is_curve: bool


def summarise_instances(readings: Readings) -> dict[str, InstanceSummary]:
    """A summary of each PM series and each occupancy curve, in the metric's own unit."""
    summaries = {}
    for name, work in timeline.series_during_work(readings).items():
        values = [value for _, value in work.samples]
        summaries[name] = InstanceSummary(fmean(values), min(values), max(values), is_curve=False)
    for resource, end in occupancy.CURVES.items():
        used = occupancy.amount_in_use(readings, resource)
        for name in (occupancy.IN_WARPS + end, occupancy.IN_PERCENT + end):
            if curve := readings.points(name):
                above = (value for amount, value in curve if used is not None and amount >= used)
                values = [value for _, value in curve]
                summaries[name] = InstanceSummary(
                    next(above, None), min(values), max(values), is_curve=True
                )
    return summaries
