"""Further features for the stack. To add some, subclass `Block` and name it in `options.BLOCKS`."""
