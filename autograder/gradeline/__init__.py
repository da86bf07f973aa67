"""Gradeline."""
