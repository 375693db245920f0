"""Keeping what few people have out of reports and saved models."""
