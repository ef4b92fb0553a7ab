"""Finding a chart in a picture: flat blobs, then their lattice, then its colours."""

from station.charts.finder.search import find_chart

__all__ = ["find_chart"]
