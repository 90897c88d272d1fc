"""Judge a model's outputs against references, and total the results."""
