# SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0
# Runs the image of the Containerfile with no privileges. See doc/containers.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: library
spec:
  replicas: 2
  selector:
    matchLabels:
      app: library
  template:
    metadata:
      labels:
        app: library
    spec:
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/arch: amd64
      securityContext:
        runAsNonRoot: true
        # The owner of /image.
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: library
          # Name it as your cluster knows it.
          image: library:1
          ports:
            - name: http
              containerPort: 8080
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              cpu: "1"
              # The -Xmx of checkpoint.sh, and room for the rest of the JVM.
              memory: 768Mi
          readinessProbe:
            httpGet:
              path: /actuator/health
              port: http
            periodSeconds: 1
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
