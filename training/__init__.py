"""The recipes that make every weight and fitted number in the package. See README.md."""
