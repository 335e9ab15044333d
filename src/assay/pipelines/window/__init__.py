"""From a registered version to the ranges of settings that give fewer defects."""
