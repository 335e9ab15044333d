"""The finished model, the evidence about it, and the gate that judges it."""
