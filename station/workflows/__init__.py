"""The jobs, one to a file, and what they take: a station, an operator and a job's request."""
