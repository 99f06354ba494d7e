"""What every other folder needs: errors, array types, argument checks, threads, progress."""
