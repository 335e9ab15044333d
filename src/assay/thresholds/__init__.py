"""From which score a binary model flags a part."""
