# The example game as an Agones fleet. docs/fleet.md has the steps. This has not been run on a cluster.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          protocol: UDP
          containerPort: 7777
      # The server pings once a second, while all of its matches tick.
      health:
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 3
      # The server drains on SIGTERM, so node upgrades and the autoscaler may evict it.
      eviction:
        safe: Always
      template:
        spec:
          # Longer than --grace, with room for the last messages and the call to /shutdown.
          terminationGracePeriodSeconds: 300
          containers:
            - name: arena
              image: arena:0.3.0 # Replace this with the name under which you pushed the image.
              args: ["--bind", ":7777", "--issuer", "/etc/arena/issuer.pub", "--matches", "8", "--grace", "280s"]
              resources:
                requests:
                  cpu: "2"
                  memory: 1Gi
                limits:
                  memory: 1Gi
              volumeMounts:
                - name: matchmaker
                  mountPath: /etc/arena
                  readOnly: true
          volumes:
            - name: matchmaker
              configMap:
                name: arena-matchmaker
