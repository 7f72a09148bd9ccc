# For promtool. Each alert is quiet while all is well, and fires after the fault.
rule_files: [../../../../../k8s/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'flink_jobmanager_job_numRestarts{job_name="tidemark_window"}', values: 0+0x20 stale}
    alert_rule_test:
      - {alertname: TidemarkJobGone, eval_time: 20m}
      - alertname: TidemarkJobGone
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job_name: tidemark_window, severity: critical}
            exp_annotations: {summary: "tidemark_window does not run. It may have refused to go on."}
  - interval: 1m
    input_series:
      - {series: 'flink_jobmanager_job_numberOfCompletedCheckpoints{job_name="tidemark_window"}', values: 0+6x20 120+0x20}
    alert_rule_test:
      - {alertname: TidemarkNoCheckpoint, eval_time: 20m}
      - alertname: TidemarkNoCheckpoint
        eval_time: 32m
        exp_alerts:
          - exp_labels: {job_name: tidemark_window, severity: critical}
            exp_annotations: {summary: "tidemark_window commits nothing, and Kafka ends its transactions after 15 minutes."}
  - interval: 1m
    input_series:
      - {series: 'flink_jobmanager_job_numRestarts{job_name="tidemark_window"}', values: 0+0x10 1+0x10 2+1x10}
    alert_rule_test:
      - {alertname: TidemarkRestarting, eval_time: 20m}
      - alertname: TidemarkRestarting
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job_name: tidemark_window, severity: warning}
            exp_annotations: {summary: "tidemark_window keeps restarting."}
  - interval: 1m
    input_series:
      - {series: 'flink_taskmanager_job_task_operator_sourceLagMs{job_name="tidemark_window"}', values: 9000+0x20 400000+0x20}
    alert_rule_test:
      - {alertname: TidemarkLagging, eval_time: 30m}
      - alertname: TidemarkLagging
        eval_time: 40m
        exp_alerts:
          - exp_labels: {job_name: tidemark_window, severity: warning}
            exp_annotations: {summary: "tidemark_window reads changes that are over 5 minutes old."}
  - interval: 1m
    input_series:
      - {series: 'flink_taskmanager_job_task_operator_stream_rowsIn{job_name="tidemark_window",stream="hourly"}', values: 0+10x150}
      - {series: 'flink_taskmanager_job_task_operator_stream_clockMs{job_name="tidemark_window",stream="hourly"}', values: 0+60000x70 4200000+0x80}
    alert_rule_test:
      - {alertname: TidemarkClockStands, eval_time: 70m}
      - alertname: TidemarkClockStands
        eval_time: 140m
        exp_alerts:
          - exp_labels: {job_name: tidemark_window, stream: hourly, severity: warning}
            exp_annotations: {summary: "Stream hourly of tidemark_window takes rows, but its clock stands, so no window closes."}
  - interval: 1m
    input_series:
      - {series: 'flink_taskmanager_job_task_operator_reason_rejects{job_name="tidemark_window",reason="expired"}', values: 7+0x20 8+0x5}
    alert_rule_test:
      - {alertname: TidemarkRejects, eval_time: 20m}
      - alertname: TidemarkRejects
        eval_time: 24m
        exp_alerts:
          - exp_labels: {job_name: tidemark_window, reason: expired, severity: warning}
            exp_annotations: {summary: "tidemark_window rejects records as expired."}
  - interval: 1m
    input_series:
      - {series: 'flink_taskmanager_job_task_operator_rejectsInDatabase{job_name="tidemark_window"}', values: 0+0x20 1+0x5}
    alert_rule_test:
      - {alertname: TidemarkRowsRefused, eval_time: 20m}
      - alertname: TidemarkRowsRefused
        eval_time: 24m
        exp_alerts:
          - exp_labels: {job_name: tidemark_window, severity: warning}
            exp_annotations: {summary: "The database refuses rows of tidemark_window. See its table tidemark_rejects."}
  - interval: 1m
    input_series:
      - {series: 'flink_taskmanager_job_task_operator_table_tableStopped{job_name="tidemark_ingest",table="meters"}', values: 0+0x10 1 1 0+0x10 1+0x10}
      - {series: 'flink_taskmanager_job_task_operator_table_tableStopped{job_name="tidemark_ingest",table="sites"}', values: 0+0x35}
    alert_rule_test:
      - {alertname: TidemarkTableStopped, eval_time: 12m}
      - alertname: TidemarkTableStopped
        eval_time: 32m
        exp_alerts:
          - exp_labels: {job_name: tidemark_ingest, table: meters, severity: critical}
            exp_annotations: {summary: "tidemark_ingest reads nothing of table meters. 'tidemark status' has the cause."}
  # It reads for 40 minutes, deletes for 40, and then stands. The other table is not being scanned.
  - interval: 1m
    input_series:
      - {series: 'flink_taskmanager_job_task_operator_table_scansRunning{job_name="tidemark_ingest",table="meters"}', values: 1+0x120}
      - {series: 'flink_taskmanager_job_task_operator_table_scanRowsRead{job_name="tidemark_ingest",table="meters"}', values: 0+1000x40 40000+0x80}
      - {series: 'flink_taskmanager_job_task_operator_table_rowsMended{job_name="tidemark_ingest",table="meters"}', values: 0+0x40 0+10x40 400+0x40}
      - {series: 'flink_taskmanager_job_task_operator_table_heals{job_name="tidemark_ingest",table="meters"}', values: 0+0x120}
      - {series: 'flink_taskmanager_job_task_operator_table_scansRunning{job_name="tidemark_ingest",table="sites"}', values: 0+0x120}
      - {series: 'flink_taskmanager_job_task_operator_table_scanRowsRead{job_name="tidemark_ingest",table="sites"}', values: 0+0x120}
      - {series: 'flink_taskmanager_job_task_operator_table_rowsMended{job_name="tidemark_ingest",table="sites"}', values: 0+0x120}
      - {series: 'flink_taskmanager_job_task_operator_table_heals{job_name="tidemark_ingest",table="sites"}', values: 0+0x120}
    alert_rule_test:
      - {alertname: TidemarkScanStands, eval_time: 40m}
      - {alertname: TidemarkScanStands, eval_time: 80m}
      - alertname: TidemarkScanStands
        eval_time: 115m
        exp_alerts:
          - exp_labels: {job_name: tidemark_ingest, table: meters, severity: warning}
            exp_annotations: {summary: "The scan of table meters in tidemark_ingest stands. It may wait for an open transaction."}
  - interval: 1m
    input_series:
      - {series: 'flink_taskmanager_job_task_operator_table_rowsMissed{job_name="tidemark_ingest",table="meters"}', values: 7+0x20 8+0x5}
    alert_rule_test:
      - {alertname: TidemarkRowsMissed, eval_time: 20m}
      - alertname: TidemarkRowsMissed
        eval_time: 24m
        exp_alerts:
          - exp_labels: {job_name: tidemark_ingest, table: meters, severity: warning}
            exp_annotations: {summary: "An audit of tidemark_ingest has mended rows of table meters that changed unseen by its log or triggers."}
