"""How well right answers are told from wrong ones."""
