"""The administrator's jobs."""
