"""Score outputs against references with no database, for Python and for the commands."""
