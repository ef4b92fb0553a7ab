"""One panel for each part of the day."""
