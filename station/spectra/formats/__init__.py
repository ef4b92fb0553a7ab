"""The one reader of spectral files and tables, and the writers.

A file is read by its content, and written by its suffix.
"""

from station.spectra.formats.delimited import csv_text
from station.spectra.formats.reading import read_pairs, read_samples, read_set, read_spectra
from station.spectra.formats.scale import Scale
from station.spectra.formats.writing import write_spectra

__all__ = [
    "Scale",
    "csv_text",
    "read_pairs",
    "read_samples",
    "read_set",
    "read_spectra",
    "write_spectra",
]
