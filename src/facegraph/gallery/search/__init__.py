"""Searching: who is this, and where is that person?"""
