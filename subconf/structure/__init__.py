"""Atoms, graphs and configurations."""
