"""Background jobs. Features plug in through `handlers`."""
