# An MQTT broker on port 1883, for the user `mqtt`. Copy this file into a folder of `bramble:manifests`, and run
#   pulumi config set --secret --path bramble:secrets.mqttPassword
apiVersion: v1
kind: Namespace
metadata:
  name: mosquitto
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: Secret
metadata: { name: login, namespace: mosquitto }
# One line for each user.
stringData:
  mqtt: ${secrets.mqttPassword}
---
apiVersion: v1
kind: ConfigMap
metadata: { name: mosquitto, namespace: mosquitto }
data:
  mosquitto.conf: |
    listener 1883
    allow_anonymous false
    password_file /run/mosquitto/users
    persistence true
    persistence_location /mosquitto/data/
    # It also saves when it is stopped. This bounds what a power cut loses, without wearing out an SD card.
    autosave_interval 300
    log_dest stdout
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data, namespace: mosquitto }
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 1Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: mosquitto, namespace: mosquitto }
spec:
  replicas: 1
  # Two brokers must not share the database.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: mosquitto }
  template:
    metadata:
      labels: { app: mosquitto }
      # With `bramble:backup`, the broker is stopped for the copy of its volume, and so saves all that it holds.
      annotations: { bramble/backup: stop }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1883
        runAsGroup: 1883
        fsGroup: 1883
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: mosquitto
          image: eclipse-mosquitto:2.0.22
          command: [sh, -ec]
          # Mosquitto wants the passwords hashed. Its -b would show them in `ps`, and its -U cuts one off at a colon.
          args:
            - |
              umask 077
              : >/run/mosquitto/users
              cd /login
              for user in *; do
                password=$(cat "$user")
                printf '%s\n' "$password" "$password" | mosquitto_passwd /run/mosquitto/users "$user" >/dev/null
              done
              exec mosquitto -c /mosquitto/config/mosquitto.conf
          ports:
            - { name: mqtt, containerPort: 1883 }
          startupProbe:
            tcpSocket: { port: mqtt }
            periodSeconds: 2
            failureThreshold: 60
          resources:
            requests: { cpu: 10m, memory: 16Mi }
            limits: { memory: 128Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /mosquitto/config, readOnly: true }
            - { name: login, mountPath: /login, readOnly: true }
            - { name: run, mountPath: /run/mosquitto }
            - { name: tmp, mountPath: /tmp }
            - { name: data, mountPath: /mosquitto/data }
      volumes:
        - { name: config, configMap: { name: mosquitto } }
        - { name: login, secret: { secretName: login } }
        - { name: run, emptyDir: { medium: Memory } }
        - { name: tmp, emptyDir: { medium: Memory } }
        - { name: data, persistentVolumeClaim: { claimName: data } }
---
# It answers at every node's address under k3s, or at one of `metallb.addresses`. Pods find it at mosquitto.mosquitto.
apiVersion: v1
kind: Service
metadata: { name: mosquitto, namespace: mosquitto }
spec:
  type: LoadBalancer
  selector: { app: mosquitto }
  ports:
    - { name: mqtt, port: 1883, targetPort: mqtt }
