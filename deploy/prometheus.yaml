global:
  scrape_interval: 15s

scrape_configs:
  - job_name: hopwave
    static_configs:
      - targets: ["hopwave:9464"]
