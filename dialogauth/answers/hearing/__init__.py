"""Judging an answer from its sound, with Whisper."""
