"""The finished model: all that stands between a user's rows and the decision."""
