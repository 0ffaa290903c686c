"""Ranking by meaning, for `find`: what is embedded, and when."""
