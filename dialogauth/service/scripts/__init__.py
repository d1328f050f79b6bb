"""Scripts of recordings: their format, and enrolling, replaying and recording them."""
