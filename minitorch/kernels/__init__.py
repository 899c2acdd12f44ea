"""Routines that take raw arrays and return raw arrays. Arithmetic is tuned here, apart from tensors."""
