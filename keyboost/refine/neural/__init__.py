"""Neural networks for `refine`. Everything here needs the extra `neural`."""
