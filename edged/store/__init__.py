"""Surveys, history and models on disk, and other tools' formats."""
