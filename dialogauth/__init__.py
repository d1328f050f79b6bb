"""Log a person in through a short spoken conversation."""
