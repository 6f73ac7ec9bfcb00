# Opens the server to the network on port 50443, with TLS and tokens (docs/deployment.md).
#   docker compose -f compose.yaml -f compose.tls.yaml up

services:
  hopwave:
    # In place of --insecure.
    command: [--token-file, /run/secrets/tokens]
    # Compose adds this to the loopback port, so it needs a number of its own.
    ports: ["50443:50051"]
    environment:
      HOPWAVE_SERVER_TLS_CERT: /run/secrets/server.pem
      HOPWAVE_SERVER_TLS_KEY: /run/secrets/server.key
    secrets: [server.pem, server.key, tokens]

secrets:
  server.pem:
    file: ${HOPWAVE_SECRETS:-./secrets}/server.pem
  server.key:
    file: ${HOPWAVE_SECRETS:-./secrets}/server.key
  tokens:
    file: ${HOPWAVE_SECRETS:-./secrets}/tokens
