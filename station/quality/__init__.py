"""Standards, tolerances, verdicts and the measurement log."""
