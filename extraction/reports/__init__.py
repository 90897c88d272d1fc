"""Turn scores into sentences and tables."""
