"""From which score a model flags a part."""
