"""What every package needs: errors, wording, files, locks, replies and the daemon's client."""
