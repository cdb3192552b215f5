"""The charts in their order. Importing this loads no plotting library."""

# Each chart has the name of the view whose table it draws.
UNITS, MEMORY, ROOFLINE, OCCUPANCY, TIMELINE = "unit", "memory", "roofline", "occupancy", "timeline"
FLAME = "call"

TITLES = {
    UNITS: "Units",
    MEMORY: "Memory",
    ROOFLINE: "Roofline",
    OCCUPANCY: "Occupancy",
    TIMELINE: "Timeline",
    FLAME: "Flame graph",
}
