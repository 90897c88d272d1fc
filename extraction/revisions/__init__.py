"""Edit a contract, and carry answers over to its next version."""
