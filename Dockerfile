# Two images, each of which installs the .deb that scripts/package makes (docs/deployment.md):
#   docker build --target cpu --tag hopwave:cpu .
#   docker build --target cuda --tag hopwave:cuda .
# The target `python` has the Python client alone.

ARG CUDA=13.0.2
# Left to itself, apt picks an NCCL for a newer CUDA.
ARG NCCL=2.28.9-1+cuda13.0

FROM debian:12-slim AS cpu-build
COPY . /src
RUN /src/scripts/package -DHOPWAVE_CUDA=OFF -DHOPWAVE_TESTS=OFF

FROM debian:12-slim AS cpu
COPY --from=cpu-build /src/scripts/prepare-image /src/build/release/packages/hopwave_*.deb /setup/
RUN /setup/prepare-image /setup/hopwave_*.deb
USER 10001:10001
ENV HOPWAVE_SERVER_LISTEN=0.0.0.0:50051
EXPOSE 50051
HEALTHCHECK --start-period=10m CMD ["hopwave-server", "--check-health"]
ENTRYPOINT ["hopwave-server"]

FROM python:3.12-slim AS python
COPY client/python /src
RUN pip install --no-cache-dir /src

FROM nvidia/cuda:${CUDA}-devel-ubuntu24.04 AS cuda-build
ARG NCCL
RUN apt-get update -qq && apt-get install -y -qq --allow-change-held-packages --allow-downgrades \
    libnccl2=${NCCL} libnccl-dev=${NCCL}
COPY . /src
RUN /src/scripts/package -DHOPWAVE_TESTS=OFF

FROM nvidia/cuda:${CUDA}-base-ubuntu24.04 AS cuda
ARG NCCL
COPY --from=cuda-build /src/scripts/prepare-image /src/build/release/packages/hopwave-cuda_*.deb /setup/
RUN /setup/prepare-image /setup/hopwave-cuda_*.deb libnccl2=${NCCL}
USER 10001:10001
ENV HOPWAVE_SERVER_LISTEN=0.0.0.0:50051
EXPOSE 50051
HEALTHCHECK --start-period=10m CMD ["hopwave-server", "--check-health"]
ENTRYPOINT ["hopwave-server"]
