"""Attempts at logging in: counting them, keeping them between turns, and why they failed."""
