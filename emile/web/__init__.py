"""The explorer: pages, a JSON API and a SPARQL endpoint over one library, and reports made of its pages."""
