"""The gallery's file. All SQL is here, and a function that writes expects to run inside `Store.writing`."""
