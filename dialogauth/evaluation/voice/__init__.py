"""How well voices are told apart."""
