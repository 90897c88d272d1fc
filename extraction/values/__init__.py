"""Parse and normalise amounts, dates and text."""
