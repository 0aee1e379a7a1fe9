"""Pictures as lines, and the search that lays a sketch over them."""
