"""What leaves a gallery: sidecars, tables, contact sheets and copies of photos."""
