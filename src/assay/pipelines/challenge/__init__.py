"""Whether the skill survives the other splits that the rows suggest."""
