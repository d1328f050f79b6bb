"""Sound from files and microphones, and whether it holds usable speech."""
