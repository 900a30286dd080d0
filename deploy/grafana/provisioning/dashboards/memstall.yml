# Copy to /etc/grafana/provisioning/dashboards/.
apiVersion: 1
providers:
  - name: memstall
    folder: memstall
    type: file
    options:
      path: /usr/share/memstall/grafana/dashboards
