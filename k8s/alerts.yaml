# Prometheus rules. With the Prometheus operator, `groups` is the spec of a PrometheusRule.
groups:
  - name: tidemark
    rules:
      - alert: TidemarkJobGone
        expr: |
          max by (job_name) (max_over_time(flink_jobmanager_job_numRestarts{job_name=~"tidemark.*"}[1h]))
          unless max by (job_name) (flink_jobmanager_job_numRestarts)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} does not run. It may have refused to go on."
      - alert: TidemarkNoCheckpoint
        expr: |
          sum by (job_name) (increase(flink_jobmanager_job_numberOfCompletedCheckpoints{job_name=~"tidemark.*"}[5m])) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} commits nothing, and Kafka ends its transactions after 15 minutes."
      - alert: TidemarkRestarting
        expr: |
          sum by (job_name) (increase(flink_jobmanager_job_numRestarts{job_name=~"tidemark.*"}[15m])) > 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} keeps restarting."
      - alert: TidemarkLagging
        expr: |
          max by (job_name) (flink_taskmanager_job_task_operator_sourceLagMs) > 300000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} reads changes that are over 5 minutes old."
      - alert: TidemarkClockStands
        expr: |
          sum by (job_name, stream) (increase(flink_taskmanager_job_task_operator_stream_rowsIn[30m])) > 0
          and max by (job_name, stream) (changes(flink_taskmanager_job_task_operator_stream_clockMs[30m])) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Stream {{ $labels.stream }} of {{ $labels.job_name }} takes rows, but its clock stands, so no window closes."
      - alert: TidemarkRejects
        expr: |
          sum by (job_name, reason) (delta(flink_taskmanager_job_task_operator_reason_rejects[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} rejects records as {{ $labels.reason }}."
      - alert: TidemarkRowsRefused
        expr: |
          sum by (job_name) (increase(flink_taskmanager_job_task_operator_rejectsInDatabase[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The database refuses rows of {{ $labels.job_name }}. See its table tidemark_rejects."
      - alert: TidemarkTableStopped
        expr: |
          max by (job_name, table) (flink_taskmanager_job_task_operator_table_tableStopped) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} reads nothing of table {{ $labels.table }}. 'tidemark status' has the cause."
      - alert: TidemarkScanStands
        expr: |
          max by (job_name, table) (flink_taskmanager_job_task_operator_table_scansRunning) > 0
          and sum by (job_name, table) (changes(flink_taskmanager_job_task_operator_table_scanRowsRead[10m]) + changes(flink_taskmanager_job_task_operator_table_rowsMended[10m]) + changes(flink_taskmanager_job_task_operator_table_heals[10m])) == 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: "The scan of table {{ $labels.table }} in {{ $labels.job_name }} stands. It may wait for an open transaction."
      - alert: TidemarkRowsMissed
        expr: |
          sum by (job_name, table) (delta(flink_taskmanager_job_task_operator_table_rowsMissed[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "An audit of {{ $labels.job_name }} has mended rows of table {{ $labels.table }} that changed unseen by its log or triggers."
