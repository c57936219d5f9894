"""Cellular modems: AT commands in, as a profile describes them, and Scans out."""
