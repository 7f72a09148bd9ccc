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
    kubernetes.operator.savepoint.format.type: NATIVE
    kubernetes.operator.savepoint.history.max.count: "28"
    kubernetes.operator.savepoint.history.max.age: 7d
    # For a pod that never starts. It does not undo an edit that the job refuses: see docs/kubernetes.md.
    kubernetes.operator.deployment.rollback.enabled: "true"

    metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
    metrics.reporter.prom.port: "9249"
  logConfiguration:
    # This replaces the operator's default.
    log4j-console.properties: |
      rootLogger.level = info
      rootLogger.appenderRef.console.ref = console
      rootLogger.appenderRef.file.ref = file
      property.pattern = %d{ISO8601} %-5p [%t] %c{1} - %m%n
      appender.console.type = Console
      appender.console.name = console
      appender.console.layout.type = PatternLayout
      appender.console.layout.pattern = ${pattern}

      # Flink's web page shows this file.
      appender.file.type = RollingFile
      appender.file.name = file
      appender.file.fileName = ${sys:log.file}
      appender.file.filePattern = ${sys:log.file}.%i
      appender.file.layout.type = PatternLayout
      appender.file.layout.pattern = ${pattern}
      appender.file.policy.type = SizeBasedTriggeringPolicy
      appender.file.policy.size = 20MB
      appender.file.strategy.type = DefaultRolloverStrategy
      appender.file.strategy.fileIndex = min
      appender.file.strategy.max = 9

      # Kafka's clients report all their settings.
      logger.kafka.name = org.apache.kafka
      logger.kafka.level = warn

      # Flink 2.2 registers this metric again at each checkpoint, and warns each time (FLINK-35321).
      logger.metrics.name = org.apache.flink.metrics.MetricGroup
      logger.metrics.filter.repeats.type = RegexFilter
      logger.metrics.filter.repeats.regex = Name collision: .* 'pendingCommittables'.*
      logger.metrics.filter.repeats.onMatch = DENY
      logger.metrics.filter.repeats.onMismatch = NEUTRAL

      # Of each checkpoint's lines, only "Completed checkpoint" is kept.
      logger.checkpoints.name = org.apache.flink.runtime.checkpoint.CheckpointCoordinator
      logger.checkpoints.filter.steps.type = RegexFilter
      logger.checkpoints.filter.steps.regex = Triggering checkpoint .*
      logger.checkpoints.filter.steps.onMatch = DENY
      logger.checkpoints.filter.steps.onMismatch = NEUTRAL
      logger.queue.name = org.apache.flink.runtime.checkpoint.CheckpointRequestDecider
      logger.queue.level = warn
      logger.sources.name = org.apache.flink.runtime.source.coordinator.SourceCoordinator
      logger.sources.filter.steps.type = RegexFilter
      logger.sources.filter.steps.regex = Marking checkpoint .* as completed .*
      logger.sources.filter.steps.onMatch = DENY
      logger.sources.filter.steps.onMismatch = NEUTRAL
      logger.producer.name = org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer
      logger.producer.filter.steps.type = RegexFilter
      logger.producer.filter.steps.regex = Flushing new partitions
      logger.producer.filter.steps.onMatch = DENY
      logger.producer.filter.steps.onMismatch = NEUTRAL
      logger.cdc.name = org.apache.flink.cdc
      logger.cdc.filter.steps.type = RegexFilter
      logger.cdc.filter.steps.regex = (Stream split offset on checkpoint|Binlog offset .*on checkpoint|Pending checkpoints) .*
      logger.cdc.filter.steps.onMatch = DENY
      logger.cdc.filter.steps.onMismatch = NEUTRAL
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
