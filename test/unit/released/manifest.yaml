apiVersion: v1
kind: Secret
metadata: { name: login, namespace: data }
stringData:
  password: ${secrets.password}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: notes, namespace: data }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: notes, namespace: data }
spec:
  selector: { matchLabels: { app: notes } }
  template:
    metadata: { labels: { app: notes } }
    spec:
      containers:
        - { name: notes, image: notes:1.0.0, envFrom: [{ secretRef: { name: login } }] }
