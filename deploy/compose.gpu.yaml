# Serves on every GPU. The host needs the NVIDIA Container Toolkit and a driver for CUDA 13.
#   docker compose -f compose.yaml -f compose.gpu.yaml up

services:
  hopwave:
    image: hopwave:cuda
    build:
      context: ..
      target: cuda
    environment:
      # Unlike `auto`, this fails where there is no GPU.
      HOPWAVE_SERVER_DEVICES: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]
    # NCCL needs more shared and pinned memory than a container has by default.
    shm_size: 1gb
    ulimits:
      memlock: -1
