"""Textual screens, and a plain line-by-line front end."""
