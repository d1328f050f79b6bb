"""Joins store, voice, answers and dialog: the only thing that front ends call."""
