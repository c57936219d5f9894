"""A building that emits real radiotap frames and answers AT commands."""
