"""A seven-room building that emits radiotap frames and answers AT commands, for the demo and tests."""
