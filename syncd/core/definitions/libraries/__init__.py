"""Libraries: pinned copies of other repositories, whose definitions are named LIBRARY.NAME."""
