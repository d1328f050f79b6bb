"""The plain types that every layer shares."""
