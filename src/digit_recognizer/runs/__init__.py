"""A run is a folder. Reading one never imports TensorFlow and never executes code from it."""
