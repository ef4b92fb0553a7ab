"""Talks to hardware, and knows nothing of colour."""
