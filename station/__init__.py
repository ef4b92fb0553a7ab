"""A colour measurement station for a light cabinet."""
