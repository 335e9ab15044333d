"""From a registered version and some rows to their scores before and after a change."""
