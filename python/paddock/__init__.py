"""Paddock simulates distributed training on GPU clusters."""
