# Hopwave on a CPU host, open to that host alone (docs/deployment.md).
#   docker compose up
#   docker compose --profile monitoring up
#   docker compose --profile explorer up
#   docker compose run --rm inference

# compose.gpu.yaml and compose.tls.yaml add to this file.

services:
  hopwave:
    image: hopwave:cpu
    build:
      context: ..
      target: cpu
    # The server must listen beyond the container's loopback. `ports` is what keeps others out.
    command: [--insecure]
    ports: ["127.0.0.1:50051:50051"]
    # The health check sees these, and not the command.
    environment:
      HOPWAVE_SERVER_LISTEN: 0.0.0.0:50051
      HOPWAVE_SERVER_SOCKET: /run/hopwave/socket
      HOPWAVE_SERVER_METRICS: 0.0.0.0:9464
      HOPWAVE_SERVER_DEVICES: cpu
      HOPWAVE_SERVER_STATE_DIR: /var/lib/hopwave
      HOPWAVE_SERVER_DATA_DIR: /data
      HOPWAVE_SERVER_PRELOAD: /etc/hopwave/preload.json
      HOPWAVE_SERVER_LOG_FORMAT: json
    volumes:
      - type: volume
        source: state
        target: /var/lib/hopwave
      - type: volume
        source: socket
        target: /run/hopwave
      - type: bind
        source: ${HOPWAVE_DATA:-../examples}
        target: /data
        read_only: true
      - type: bind
        source: ${HOPWAVE_MANIFEST:-./preload.json}
        target: /etc/hopwave/preload.json
        read_only: true
    healthcheck:
      test: [CMD, hopwave-server, --check-health]
      interval: 10s
      timeout: 10s
      start_period: 10m # For restoring and preloading.
    # The server exits after a fatal device error, and a new one restores from the state volume.
    restart: unless-stopped
    # The server drains for up to 20 seconds, and exits within 5 more.
    stop_grace_period: 30s
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  # `docker compose logs explorer` gives its address, with the token.
  explorer:
    profiles: [explorer]
    image: hopwave:cpu
    build:
      context: ..
      target: cpu
    entrypoint: [hopwave]
    command: [explore, --server, "unix:/run/hopwave/socket", --listen, "0.0.0.0:8080", --insecure]
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - type: volume
        source: socket
        target: /run/hopwave
        read_only: true
    healthcheck:
      disable: true # The image's is the server's.
    depends_on:
      hopwave:
        condition: service_healthy
    restart: unless-stopped
    init: true
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  # An example of a container that shares memory with the server. It needs only the volume, and the
  # server's user.
  inference:
    profiles: [inference]
    image: hopwave:python
    build:
      context: ..
      target: python
    command: [python, /app/gnn_inference.py, "unix:/run/hopwave/socket"]
    user: "10001:10001"
    network_mode: none
    volumes:
      - type: volume
        source: socket
        target: /run/hopwave
        read_only: true
      - type: bind
        source: ../examples
        target: /app
        read_only: true
    depends_on:
      hopwave:
        condition: service_healthy

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - type: volume
        source: prometheus
        target: /prometheus
      - type: bind
        source: ./prometheus.yaml
        target: /etc/prometheus/prometheus.yml
        read_only: true
    restart: unless-stopped

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.2.0
    ports: ["127.0.0.1:3000:3000"]
    # Whoever reaches it may look, and there is no administrator with a default password.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/hopwave.json
    volumes:
      - type: bind
        source: ./grafana/dashboards
        target: /etc/grafana/provisioning/dashboards
        read_only: true
      - type: bind
        source: ./grafana/datasources
        target: /etc/grafana/provisioning/datasources
        read_only: true
    restart: unless-stopped

volumes:
  state:
  socket:
  prometheus:
