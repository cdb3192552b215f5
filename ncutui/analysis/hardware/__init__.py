"""What a result's metrics say about its use of the GPU, and facts about each architecture."""
