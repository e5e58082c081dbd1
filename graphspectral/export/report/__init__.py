"""One page to explore a partition in, with no server and no network."""
