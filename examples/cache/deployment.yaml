# SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
# The first pod of a release starts normally, and the others are restored. See doc/containers.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: shop-cache
spec:
  # Pods on several nodes need ReadWriteMany, or a cache in a bucket.
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 3Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 1
  # One new pod at a time, so that the second finds the image of the first.
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app: shop
  template:
    metadata:
      labels:
        app: shop
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        # Otherwise each mount lets the group write to the cache, which is then refused.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: shop
          # Name it as your cluster knows it.
          image: shop:1
          envFrom:
            # Create it first: kubectl create secret generic shop --from-literal=NAME=VALUE
            - secretRef:
                name: shop
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              memory: 512Mi
          # A probe of the port alone would pass while clients still wait for the image.
          readinessProbe:
            httpGet: {path: /, port: 8080}
            periodSeconds: 1
          volumeMounts:
            - {name: cache, mountPath: /cache}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: cache
          persistentVolumeClaim:
            claimName: shop-cache
        - name: tmp
          emptyDir: {}
