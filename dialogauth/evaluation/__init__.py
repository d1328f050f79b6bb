"""Error rates, plots, and the training of what ships."""
