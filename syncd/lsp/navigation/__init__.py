"""Goes to definitions, finds references, outlines a file and renames."""
