"""Pure colour science: tolerances, verdicts, indices and grades."""
