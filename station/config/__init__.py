"""Settings, the home folder, and every limit that accepts or refuses something."""
