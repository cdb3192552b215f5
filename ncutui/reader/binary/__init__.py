"""GPU modules: their symbols, function ranges and DWARF lines."""
