"""Statistics on scores: lean, its interval, matched comparisons and corrections."""
