"""Encrypted profiles, attempts and the audit trail."""
