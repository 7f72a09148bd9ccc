# What the four jobs have in common.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: every-job
spec:
  image: tidemark:0.1.0
  flinkVersion: v2_2
  serviceAccount: tidemark
  job:
    # The operator's default would drop all state at each edit.
    upgradeMode: savepoint
  jobManager:
    resource: {cpu: 0.5, memory: 1536m}
  flinkConfiguration:
    tidemark.kafka: kafka:9092
    # Each new JobManager plans the script again, and must not fail because a server is down just then.
    tidemark.preflight: "false"

    state.backend.type: rocksdb
    execution.checkpointing.incremental: "true"
    execution.checkpointing.interval: 10s
    pipeline.max-parallelism: "240"
    high-availability.type: kubernetes

    kubernetes.operator.periodic.savepoint.interval: 6h
    kubernetes.operator.savepoint.history.max.count: "28"
    kubernetes.operator.savepoint.history.max.age: 7d
    # For a pod that never starts. It does not undo an edit that the job refuses: see docs/kubernetes.md.
    kubernetes.operator.deployment.rollback.enabled: "true"

    metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
    metrics.reporter.prom.port: "9249"
  podTemplate:
    metadata:
      labels:
        app.kubernetes.io/part-of: tidemark
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9249"
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 9999
        runAsGroup: 9999
        fsGroup: 9999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: flink-main-container
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          envFrom:
            - configMapRef: {name: tidemark-variables}
            - secretRef: {name: tidemark-credentials}
          ports:
            - {name: metrics, containerPort: 9249}
          volumeMounts:
            - {name: script, mountPath: /opt/tidemark/sql, readOnly: true}
