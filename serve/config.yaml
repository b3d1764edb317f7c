# `serve deploy serve/config.yaml` runs the server on a Ray cluster. docs/serving.md is its manual.
# It does not start until SEETELL_API_KEY is in the environment of the cluster's nodes.
proxy_location: HeadOnly
http_options:
  host: 0.0.0.0
  port: 8000
logging_config:
  enable_access_log: false

applications:
  - name: seetell
    route_prefix: /
    import_path: seetell.serve.application:build
    args:
      allow: [] # such as [s3://invoices/, s3://results/]
      keep: null # a destination for uploads and decisions, such as s3://books/
      min_replicas: 1
      max_replicas: 16 # a CPU each; leave some for batches
      max_megabytes: 100
      settings:
        reader: reader
        model: pointer
