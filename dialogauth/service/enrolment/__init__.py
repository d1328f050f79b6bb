"""Gathering a profile's answers and speech, and changing them later."""
