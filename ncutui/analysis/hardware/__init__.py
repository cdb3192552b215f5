"""The one reader of metrics: how a result used the GPU, and what is true of each architecture."""
