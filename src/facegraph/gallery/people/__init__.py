"""Names, and how faces get them and lose them."""
