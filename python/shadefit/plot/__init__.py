"""Plots. They return matplotlib figures, and leave pyplot's state alone."""
