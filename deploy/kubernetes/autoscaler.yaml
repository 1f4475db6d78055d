# Keeps the event loops 60% busy on average. Prometheus must scrape the pods' admin ports, and
# prometheus-adapter must serve the rule below as a custom metric.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: app
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: app }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Pods
      pods:
        metric: { name: spindle_loop_utilisation }
        target: { type: AverageValue, averageValue: 600m }
---
# Give this to the adapter as its --config, or add the rule to those that it has.
apiVersion: v1
kind: ConfigMap
metadata:
  name: spindle-adapter-rules
data:
  config.yaml: |
    rules:
      - seriesQuery: 'spindle_loop_active_seconds_total{namespace!="",pod!=""}'
        resources:
          overrides:
            namespace: { resource: namespace }
            pod: { resource: pod }
        name: { matches: "^.*$", as: spindle_loop_utilisation }
        metricsQuery: 'avg by (<<.GroupBy>>) (rate(<<.Series>>{thread="main",<<.LabelMatchers>>}[1m]))'
