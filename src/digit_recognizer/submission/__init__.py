"""From probabilities to a checked, uploaded `submission.csv`."""
