"""Figures. Each function takes arrays and returns a matplotlib `Figure`."""
