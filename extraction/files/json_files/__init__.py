"""Read JSON Lines, JSON arrays and providers' batch results."""
