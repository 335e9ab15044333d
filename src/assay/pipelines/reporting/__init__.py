"""From a judged run to pages for people."""
