"""An archive: keeping its faces in step with its files, grouping them and suggesting names."""
