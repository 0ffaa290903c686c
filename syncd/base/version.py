# Index files and the daemon's socket carry this in their names, so raise it with every release.
__version__ = "0.3.0"
