"""From camera responses to reflectance spectra."""
