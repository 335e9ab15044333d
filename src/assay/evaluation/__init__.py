"""The evidence about a model, its one test, and the gate that judges it."""
