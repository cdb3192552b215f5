"""The class of each chart. Importing this loads the plotting library."""

from ncutui.ui.charts import names
from ncutui.ui.charts.chart import Chart
from ncutui.ui.charts.flame import FlameChart
from ncutui.ui.charts.memory import MemoryChart
from ncutui.ui.charts.occupancy import OccupancyChart
from ncutui.ui.charts.roofline import RooflineChart
from ncutui.ui.charts.timeline import TimelineChart
from ncutui.ui.charts.units import UnitsChart

CHARTS: dict[str, type[Chart]] = {
    names.UNITS: UnitsChart,
    names.MEMORY: MemoryChart,
    names.ROOFLINE: RooflineChart,
    names.OCCUPANCY: OccupancyChart,
    names.TIMELINE: TimelineChart,
    names.FLAME: FlameChart,
}
