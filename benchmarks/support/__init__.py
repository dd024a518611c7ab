"""What several benchmarks share, and the scripts that other programs' interpreters run."""
