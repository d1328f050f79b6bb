"""Error rates of whole logins."""
