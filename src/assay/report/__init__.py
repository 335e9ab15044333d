"""Pages for people. Every sentence in them is computed from the run."""
