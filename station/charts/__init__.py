"""Colour charts: their layouts, finding them in a picture, and matching a reference to them."""
