"""`Gallery`'s methods, by subject. They check their arguments and call the folders below."""
