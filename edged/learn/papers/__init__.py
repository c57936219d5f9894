"""The methods of the Wi-Fi paper and the GSM paper, which docs/papers.md describes."""
