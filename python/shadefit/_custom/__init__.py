"""Fitting, searching and tabulating users' own functions."""
