"""From the typed table to training rows, test rows and their audit."""
