"""Modal screens. Each returns a typed result."""
