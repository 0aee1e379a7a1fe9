"""Folders, catalogues and manifests in; artwork records and decoded pictures out."""
