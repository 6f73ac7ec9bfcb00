apiVersion: 1

providers:
  - name: Hopwave
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
