# Alert rules for spindle's /metrics. docs/metrics.md explains each figure.
groups:
  - name: spindle
    rules:
      - alert: SpindleLoopLag
        expr: histogram_quantile(0.99, rate(spindle_loop_lag_seconds_bucket[1m])) > 0.05
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: loop lag at p99 is {{ $value | humanizeDuration }}"
          description: The stall log on stderr names the line. `spindle doctor` gives the remedy.

      - alert: SpindleLoopBlocked
        expr: spindle_loop_blocked_seconds > 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }}: the loop has been blocked for {{ $value | humanizeDuration }}"
          description: "`spindle ask PID stack` shows where it is now."

      - alert: SpindleLoopSaturated
        expr: rate(spindle_loop_active_seconds_total[5m]) > 0.85
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: the loop is busy {{ $value | humanizePercentage }} of the time"
          description: Add instances or replicas.

      - alert: SpindleThreadPoolBacklog
        expr: spindle_threadpool_oldest_wait_seconds{lane!="engine"} > 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: jobs wait in the {{ $labels.lane }} lane"
          description: "`spindle doctor` names their callers."

      - alert: SpindleInstanceRestarting
        expr: increase(spindle_instance_restarts_total[10m]) > 3
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.app }} keeps restarting on {{ $labels.instance }}"
          description: The supervisor's log gives the cause of each restart.

      - alert: SpindleDescriptorsRunningOut
        expr: process_open_fds / process_max_fds > 0.9
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of its descriptors"
          description: "`spindle ask PID alive` counts what is open."
