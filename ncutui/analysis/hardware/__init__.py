"""Tables of how a result used the GPU, computed from its metrics alone."""
