apiVersion: v1
kind: Namespace
metadata:
  name: memstall
  labels:
    # The baseline level allows neither hostPath volumes nor PERFMON and BPF.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: memstall
  namespace: memstall
data:
  memstall.yml: |
    listen: ":10064"
    cgroups:
      host_root: /host
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: memstall
  namespace: memstall
  labels:
    app.kubernetes.io/name: memstall
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: memstall
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: memstall
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      containers:
        - name: memstall
          # No image is published: build deploy/Containerfile and name yours here.
          image: localhost/memstall:0.1.0
          args: [--config.file=/etc/memstall/memstall.yml]
          ports:
            - {name: metrics, containerPort: 10064}
          readinessProbe:
            httpGet: {path: /-/ready, port: metrics}
          livenessProbe:
            httpGet: {path: /-/healthy, port: metrics}
            periodSeconds: 30
            timeoutSeconds: 5
          resources:
            requests: {cpu: 20m, memory: 64Mi}
            # BPF maps count towards the memory. A CPU limit would only delay samples.
            limits: {memory: 256Mi}
          securityContext:
            # Kubernetes gives added capabilities to root alone. The server runs as 65534.
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
            capabilities:
              drop: [ALL]
              # Add SYS_ADMIN where kernel.perf_event_paranoid is above 2, as on Debian and Ubuntu.
              add: [PERFMON, BPF, SETUID, SETGID, KILL]
          volumeMounts:
            - {name: config, mountPath: /etc/memstall, readOnly: true}
            - {name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true}
            - {name: container-names, mountPath: /host/var/log/containers, readOnly: true}
      volumes:
        - name: config
          configMap: {name: memstall}
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        # Only the names of the links are read. The logs they point to are not mounted.
        - name: container-names
          hostPath: {path: /var/log/containers, type: Directory}
