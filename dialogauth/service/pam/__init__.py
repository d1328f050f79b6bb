"""A spoken login under Linux-PAM, and the set-up that it needs."""
