"""The bench: exposure, lamps, shooting a chart or a sample, and reading the instrument."""
