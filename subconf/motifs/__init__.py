"""Counting the copies of small graphs in a network."""
