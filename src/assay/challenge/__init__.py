"""Whether a model's skill survives the other splits that the rows suggest.

A model can score well by recognising the lot, the day or the part, and then fail on every new
one. `suggestions` lists the rival splits, `screening` picks those worth trying, `probe` measures
the skill under each, `contest` finds the ones that matter, and `ruling` acts on them.
"""
