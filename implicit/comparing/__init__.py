"""Several models, or several saved runs, side by side."""
