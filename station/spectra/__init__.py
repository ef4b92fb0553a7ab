"""Spectrum types, colorimetry, metrics and file formats."""
