"""Everything stored that is not a profile: standards, the log, references, runs, raw files."""
