"""Training commands: they join loaders, extractors and the graph."""
