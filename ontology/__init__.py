"""The OWL schema, the vocabulary, and the value types that every layer shares."""
