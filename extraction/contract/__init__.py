"""Read a contract: its fields, keywords, validation and checks."""
