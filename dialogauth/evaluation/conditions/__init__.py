"""Whole logins at a desk: in noise, in a room, and through another microphone."""
