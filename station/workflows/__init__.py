"""The station's jobs. They neither print nor draw: an Operator does that."""
