"""Recipes are data. Nothing here imports TensorFlow."""
