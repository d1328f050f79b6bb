"""From a transcript to what it claims: words, sounds, cues and numerals."""
