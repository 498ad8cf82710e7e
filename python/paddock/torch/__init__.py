"""PyTorch models in Paddock, and its batch policies in real jobs."""
