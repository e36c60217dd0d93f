"""Work on a live network. Only this folder imports TensorFlow."""
