apiVersion: 1
providers:
  - name: proviso
    type: file
    options:
      path: /dashboards
