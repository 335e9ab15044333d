"""From a judged run to a registered version."""
