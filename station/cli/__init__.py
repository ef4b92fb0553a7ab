"""The command-line face of the workflows. Heavy imports stay inside the commands."""
