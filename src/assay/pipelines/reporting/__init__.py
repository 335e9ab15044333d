"""From a judged model to pages for people."""
