import torch

# The tensors are tiny, and PyTorch's idle threads would spin on the cores that the servers need.
torch.set_num_threads(1)
