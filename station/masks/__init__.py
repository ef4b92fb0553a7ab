"""Which pixels to measure: pieces on the floor, threads, a print's colours, fastness strips.

Everything here is a pure function of a picture: float32, (height, width, 3 × lamps), holding linear
responses that are flat-fielded and divided by the white tile. Boxes and masks are in the elements
of the picture that was given, not in sensor pixels.
"""
