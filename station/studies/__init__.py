"""The papers' other methods and experiments. No workflow depends on them."""
