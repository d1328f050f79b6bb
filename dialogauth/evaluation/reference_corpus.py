"""The protocol of the corpus behind the published figures, whose manifests do not state it."""

_POOLED = {"sessions", "accented", "numbers", "cantonese"}
_APART = {"digits", "words"}


def unpooled_sets(names: set[str]) -> set[str]:
    """The sets to keep out of `all`: none, unless these are the corpus's own sets, all together."""
    return names & _APART if names - _APART == _POOLED else set()
