"""Training and fitting everything that ships."""
