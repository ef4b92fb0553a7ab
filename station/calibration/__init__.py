"""The profile: its stored form, its training, its acceptance and its drift."""
