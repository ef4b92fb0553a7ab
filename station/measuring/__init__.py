"""From captures to readings and verdicts, under a profile."""
