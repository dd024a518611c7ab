"""The measurements behind the docs. `python -m benchmarks` lists them."""
