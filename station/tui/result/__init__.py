"""The views of one measurement."""
