"""Keep the running counts, in the transaction that changes what they count."""
