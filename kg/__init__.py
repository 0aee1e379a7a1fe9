"""The library on disk, its RDF and property-graph forms, the engines that index it, and exports."""
