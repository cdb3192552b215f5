"""Speed and memory, beside NVIDIA's tools. Run `python -m tests.benchmarks --help`."""
