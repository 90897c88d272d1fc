"""Transactions, locks, bulk writes and prepared statements. Nothing here knows a feature."""
