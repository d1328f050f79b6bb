"""From a transcript to its candidate answers: words, phonetics, cues and numerals."""
