"""Fitting the rates, or a new network's whole method, to a user's folder of people."""
