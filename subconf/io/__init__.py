"""Network files and tables."""
