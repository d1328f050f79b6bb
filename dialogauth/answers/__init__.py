"""Checking what was said: ASR, parsing and matching."""
