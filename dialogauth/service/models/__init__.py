"""Installing and checking the downloaded models."""
